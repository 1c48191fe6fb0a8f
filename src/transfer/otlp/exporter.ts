import { hostname } from 'node:os';
import { SpanKind, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { ExportResultCode, millisToHrTime } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { VERSION } from '../../model/version';
import { agentFor } from './agent';
import type { Collector, OtlpSettings, Span } from './span';

// This file is a bundle of its own, which is loaded only when there is something to send.

type ReadableSpan = Parameters<OTLPTraceExporter['export']>[0][number];

const SCOPE = { name: 'tracepane', version: VERSION };
const RESOURCE = resourceFromAttributes({
  'service.name': 'tracepane',
  'service.version': VERSION,
  'host.name': hostname(),
});

// The exporter would add these, which hold the keys of whatever collector other programs use.
// A worker's environment is its own copy.
delete process.env.OTEL_EXPORTER_OTLP_HEADERS;
delete process.env.OTEL_EXPORTER_OTLP_TRACES_HEADERS;

export function openCollector(url: URL, { headers, network }: OtlpSettings): Collector {
  const httpAgentOptions = () => agentFor(url, network);
  const exporter = new OTLPTraceExporter({ url: url.href, headers, httpAgentOptions });
  return {
    send: (spans) =>
      new Promise((resolve, reject) => {
        exporter.export(spans.map(readable), ({ code, error }) => {
          if (code === ExportResultCode.SUCCESS) resolve();
          else reject(error ?? new Error('no reason was given'));
        });
      }),
    close: () => exporter.shutdown(),
  };
}

/** A tracer would give a span the time of now and a random id, and these are from history. */
function readable(span: Span): ReadableSpan {
  const contextOf = (spanId: string) => {
    return { traceId: span.traceId, spanId, traceFlags: TraceFlags.SAMPLED };
  };
  const attributes = Object.entries(span.attributes).flatMap(([name, value]) => {
    return value === null || value === undefined ? [] : [[name, value] as const];
  });
  return {
    name: span.name,
    kind: span.isClient ? SpanKind.CLIENT : SpanKind.INTERNAL,
    spanContext: () => contextOf(span.id),
    parentSpanContext: span.parentId === null ? undefined : contextOf(span.parentId),
    startTime: millisToHrTime(span.start),
    endTime: millisToHrTime(span.end),
    duration: millisToHrTime(span.end - span.start),
    status: { code: span.hasFailed ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    attributes: Object.fromEntries(attributes),
    links: [],
    events: [],
    ended: true,
    resource: RESOURCE,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}
