import type { TestProject } from 'vitest/node';
import { launchBrowser } from '../browser';
import { provideCodeServer } from './code-server';

declare module 'vitest' {
  interface ProvidedContext {
    editorAvailable: boolean;
  }
}

async function checkPrerequisites(): Promise<void> {
  if (process.platform === 'win32') throw new Error('code-server has no build for Windows.');
  await provideCodeServer();
  await (await launchBrowser()).close();
}

/** Readies the editor tier, which needs code-server and Chromium. */
export default async function setup(project: TestProject): Promise<void> {
  try {
    await checkPrerequisites();
  } catch (error) {
    if (process.env.CI === 'true') throw error;
    const rule = '!'.repeat(80);
    console.error(`\n${rule}\nTHE TESTS IN REAL VS CODE DID NOT RUN.\n${error}\n${rule}\n`);
    project.provide('editorAvailable', false);
    return;
  }
  project.provide('editorAvailable', true);
}
