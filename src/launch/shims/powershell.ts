import { delimiter, join } from 'node:path';
import { quoteForPowerShell as quote } from '../../util/quoting';
import { BASE_URL_NAMES } from '../base-url';
import { SHIM_MARKER } from './executables';
import { messagesOf, removalsFirst, type ShimPlan } from './plan';
import { windowsCommandLine } from './quoting';
import { NOTICE, type ShimTarget } from './scripts';

/**
 * PowerShell prefers a script to a batch file even where its policy then refuses to run it. So the
 * scripts are kept apart, and go on PATH only in a PowerShell that is known to run scripts.
 */
export const POWERSHELL = 'ps1';

/** The line of `tracepane env` that does so. */
export function addPowerShellShims(shimDirectory: string): string {
  const prefix = quote(join(shimDirectory, POWERSHELL) + delimiter);
  const runsScripts = "(Get-ExecutionPolicy) -notin 'Restricted', 'AllSigned'";
  return `if (${runsScripts}) { $env:PATH = ${prefix} + $env:PATH };`;
}

/** A script gets `a,b` as a list, `-p:x` in two parts and no `--`, where a program gets what was typed. */
function wordsAsTyped(command: string): string {
  return `$words = $args
try {
  $typed = [Management.Automation.Language.Parser]::ParseInput(
    (Get-PSCallStack)[1].Position.Text, [ref]$null, [ref]$null)
  $call = $typed.Find({
    $args[0] -is [Management.Automation.Language.CommandAst] -and
      ($args[0].GetCommandName() -replace '^.*[\\\\/]|\\.ps1$') -eq '${command}'
  }, $true)
  $mended = @()
  $next = 0
  $sawDashes = $false
  foreach ($element in $call.CommandElements | Select-Object -Skip 1) {
    if ($element.Splatted) { break }
    $kind = $element.GetType().Name
    if ($element.Extent.Text -eq '--' -and -not $sawDashes) {
      $sawDashes = $true
      $mended += '--'
      continue
    }
    $word = $args[$next++]
    if ($kind -eq 'CommandParameterAst' -and $element.Argument) { $word += $args[$next++] -join ',' }
    if ($kind -eq 'ArrayLiteralAst') { $word = $word -join ',' }
    if ($kind -eq 'ConstantExpressionAst') { $word = $element.Extent.Text }
    $mended += $word
  }
  $words = $mended + @($args | Select-Object -Skip $next)
} catch {}`;
}

/** A script runs in the user's own PowerShell, so each variable that it sets is put back. */
const VARIABLES = `$undo = @()
function Write-Variable($name, $value) {
  if ($null -eq $value) { Remove-Item "env:$name" -ErrorAction Ignore }
  else { Set-Item "env:$name" $value }
}
function Use-Variable($name, $value) {
  $script:undo = , @($name, (Get-Item "env:$name" -ErrorAction Ignore).Value) + $script:undo
  Write-Variable $name $value
}
function Restore-Variables {
  foreach ($pair in $script:undo) { Write-Variable $pair[0] $pair[1] }
  $script:undo = @()
}`;

/** Asks `shim.js` for a few lines that set `$program`, and `$words` or `$line` for it. */
export function powerShellShim(command: string, target: ShimTarget): string {
  const [node, script] = [quote(target.nodePath), quote(target.scriptPath)];
  return `# ${NOTICE}
Set-StrictMode -Off
$ErrorActionPreference = 'Continue'
$PSNativeCommandUseErrorActionPreference = $false
$program = $line = $plan = $null

${wordsAsTyped(command)}

${VARIABLES}

try {
  if ((Test-Path -LiteralPath ${node}) -and (Test-Path -LiteralPath ${script})) {
    Use-Variable ELECTRON_RUN_AS_NODE 1
    Use-Variable NODE_OPTIONS $null
    # Without the pipe, PowerShell would not wait for the editor's executable.
    $plan = & ${node} ${script} powershell ${quote(target.dataDir)} 0 0 '${command}' @words 2>$null |
      ForEach-Object { $_ }
    Restore-Variables
    if ($plan -and $LASTEXITCODE -eq 0) { Invoke-Expression ($plan -join "\`n") }
  }

  if (-not $program) {
    # Tracepane is gone: take back what it gave this terminal, and run the agent untouched.
    foreach ($name in ${BASE_URL_NAMES.map(quote).join(', ')}) {
      $value = (Get-Item "env:$name" -ErrorAction Ignore).Value
      $own = $value -replace '^(http://127\\.0\\.0\\.1:\\d+/c/[^/]+/\\w+/)+'
      if ($own) { Use-Variable $name $own } else { Use-Variable $name $null }
    }
    $program = Get-Command '${command}' -All -CommandType Application, ExternalScript -ErrorAction Ignore |
      Where-Object { -not (Test-Path -LiteralPath (Join-Path (Split-Path $_.Path) '${SHIM_MARKER}')) } |
      Select-Object -First 1
  }
  if (-not $program) {
    Write-Error '${command}: command not found'
    exit 9009
  }

  if ($line) {
    # Each version of PowerShell quotes in its own way, and none touches what follows --%.
    $PSNativeCommandArgumentPassing = 'Legacy'
    Use-Variable TRACEPANE_ARGUMENTS $line
    if ($MyInvocation.ExpectingInput) {
      $input | & $program --% %TRACEPANE_ARGUMENTS%
    } else {
      & $program --% %TRACEPANE_ARGUMENTS%
    }
  } elseif ($MyInvocation.ExpectingInput) {
    $input | & $program @words
  } else {
    & $program @words
  }
} finally {
  Restore-Variables
}
exit $LASTEXITCODE
`;
}

export function powerShellPlan(plan: ShimPlan): string {
  const { executable, args } = plan;
  const lines = [
    ...removalsFirst(plan.changes).map(([name, value]) => {
      return `Use-Variable ${name} ${value === null ? '$null' : quote(value)}`;
    }),
    ...messagesOf(plan).map((message) => `[Console]::Error.WriteLine(${quote(message)})`),
    `$program = ${quote(executable)}`,
    /\.ps1$/i.test(executable) || args.length === 0
      ? `$words = @(${args.map(quote).join(', ')})`
      : `$line = ${quote(windowsCommandLine(args))}`,
  ];
  return lines.join('\n');
}
