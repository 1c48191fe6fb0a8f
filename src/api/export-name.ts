import { exportFileName, type ExportRequest } from '../model/transfer';
import type { Api } from './client';

/** `title` names what is exported. One session's own may repeat a secret that only the engine knows of. */
export async function exportNameOf(api: Api, request: ExportRequest, title: string) {
  const { session } = request;
  if (session === undefined) return exportFileName(request, title);
  const { sessions } = await api.masked().get('/api/sessions', { session });
  return exportFileName(request, sessions[0]?.title);
}
