import { basename } from 'node:path';
import { asObject, tryParseJson } from '../../util/json';

/** The files in which a project names what it depends on. */
export const MANIFESTS =
  '**/{package.json,requirements*.txt,pyproject.toml,setup.py,Pipfile,go.mod,Gemfile,Cargo.toml,pom.xml,build.gradle*}';

/** Libraries that read a base URL variable, by their names in each language's registry. */
const LIBRARIES = [
  /^@(anthropic-ai\/(claude-agent-)?sdk|(ai-sdk|langchain|llamaindex)\/anthropic)$/,
  /^(anthropic(-sdk-go|-java)?|claude[-_]agent[-_]sdk|langchain[-_]anthropic)$/,
  /^@(openai\/agents|ai-sdk\/openai|langchain\/(openai|langgraph)|mastra\/core|llamaindex\/openai)$/,
  /^(openai|openai[-_](agents|go|java)|async-openai|litellm|smolagents|crewai|dspy|agno)$/,
  /^(langchain([-_]openai)?|langgraph|llama[-_]?index|pydantic[-_]ai([-_]slim)?)$/,
  /^((py)?autogen([-_](agentchat|ext))?|ag2|semantic[-_]kernel)$/,
];

/** A name that starts a line, a quoted requirement, a Go module's last part or a Java artifact. */
const REQUIREMENT =
  /(?:^\s*|["']|github\.com\/(?:openai|anthropics)\/|<artifactId>|com\.\w+:)([a-z][\w-]*)(?=\s*(?:$|[=<>~!;:[#"'/]|v\d))/gim;

function dependenciesIn(file: string, text: string): string[] {
  if (basename(file) !== 'package.json') {
    const lines = text.replace(/^\s*#.*|^\s*keywords\s*=\s*\[[^\]]*\]/gm, '');
    return [...lines.matchAll(REQUIREMENT)].map(([, name = '']) => name.toLowerCase());
  }
  const manifest = asObject(tryParseJson(text));
  return Object.keys({
    ...asObject(manifest?.dependencies),
    ...asObject(manifest?.devDependencies),
  });
}

/** The first model SDK or agent framework that a manifest depends on. */
export function sdkDependencyIn(file: string, text: string): string | undefined {
  return dependenciesIn(file, text).find((name) => LIBRARIES.some((known) => known.test(name)));
}
