export { RefusedError } from '../api/client';
export { EngineClient, type EventStream, type RequestOptions } from './client';
export * from './control';
export { type EngineCopy, installEngine } from './copies';
export { dashboardLink, signInLink } from './dashboard-link';
export { baseUrlOf, type EngineFile, engineUrl, logFilePath, readEngineFile } from './engine-file';
export { findEngine, wasStoppedByUser } from './find';
export { ensureEngine, type StartOptions } from './start';
export { stopEngine } from './stop';
