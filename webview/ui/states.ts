import { html, nothing, type TemplateResult } from 'lit';
import { RefusedError } from '../../src/api/client';
import { messageOf } from '../../src/util/errors';
import { button } from '../controls';
import type { Query } from '../core/query';
import { icon } from './icon';

export function emptyState(
  iconName: string,
  title: string,
  explanation: unknown = nothing,
  actions: unknown = nothing,
): TemplateResult {
  return html`<div class="state">
    ${icon(iconName)}
    <h2>${title}</h2>
    <p>${explanation}</p>
    <div class="actions">${actions}</div>
  </div>`;
}

export function loadingState(): TemplateResult {
  return html`<div class="progress" role="progressbar" aria-label="Loading"></div>`;
}

function isUnanswered(error: unknown): boolean {
  return error instanceof RefusedError && error.status === 0;
}

export function errorState(error: unknown, retry: () => void): TemplateResult {
  if (isUnanswered(error)) {
    const explanation =
      'The engine that keeps your history does not answer. This loads by itself when it is back.';
    return emptyState(
      'debug-disconnect',
      'Waiting for the engine',
      explanation,
      button('Try again', retry),
    );
  }
  const state = emptyState(
    'error',
    'This could not be loaded',
    messageOf(error),
    button('Try again', retry),
  );
  return html`<div role="alert">${state}</div>`;
}

/** One line about something the user should know. */
export function notice(tone: 'info' | 'warning' | 'error', content: unknown): TemplateResult {
  return html`<div class="notice notice-${tone}" role=${tone === 'error' ? 'alert' : 'status'}>
    ${icon(tone, undefined, `tone-${tone}`)}<span>${content}</span>
  </div>`;
}

/** A query's answer, or the state that it is in. An answer that has gone stale says so. */
export function whenLoaded<T>(query: Query<T>, render: (value: T) => unknown): TemplateResult {
  const { value, error } = query;
  if (value === undefined) return error ? errorState(error, () => query.refresh()) : loadingState();
  // The top of the page already says that the engine is down.
  const staleness =
    error && !isUnanswered(error)
      ? notice('warning', `Not up to date: ${messageOf(error)}`)
      : nothing;
  return html`${staleness}${render(value)}`;
}
