// A Messages API on loopback, for the tests, the demo and the benchmarks. It validates, caches and bills by
// Anthropic's documented rules, and imports nothing from the rest of Strata: it is the independent check.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { sendFailure, sendJson, sendStream, sendWhole } from './deliver';
import { FAILURES, Rejection } from './errors';
import { Messages } from './messages';
import { modelInfo } from './models';
import type { FakeApi, FakeOptions, Recorded } from './types';

export type { FakeApi, FakeOptions, Recorded, Reply } from './types';

/** The smallest limit among the platforms that serve the API. */
const MAX_BODY_BYTES = 32 * 2 ** 20;

/** Reports headroom as if this request were the only one in its minute; cache reads do not count. */
function setRateLimits(response: ServerResponse, { at, tokens, usage }: Recorded): void {
  const limits: [name: string, limit: number, used: number][] = [
    ['requests', 4000, 1],
    ['input-tokens', 2_000_000, tokens - usage.read],
    ['output-tokens', 400_000, usage.output],
  ];
  for (const [name, limit, used] of limits) {
    response.setHeader(`anthropic-ratelimit-${name}-limit`, limit);
    response.setHeader(`anthropic-ratelimit-${name}-remaining`, limit - used);
    response.setHeader(`anthropic-ratelimit-${name}-reset`, new Date(at + 60_000).toISOString());
  }
}

async function route(incoming: IncomingMessage, response: ServerResponse, messages: Messages, options: FakeOptions) {
  const { headers, method = '', url = '' } = incoming;
  const endpoint = `${method} ${url.replace(/\?.*/, '')}`;
  const json = await text(incoming);
  const authorize = () => {
    const key = headers.authorization?.replace(/^Bearer /, '') ?? headers['x-api-key'];
    if (!key || key !== (options.apiKey ?? key)) throw new Rejection(FAILURES.badKey);
    if (Buffer.byteLength(json) > MAX_BODY_BYTES) throw new Rejection(FAILURES.tooLarge);
  };

  if (endpoint === 'POST /v1/messages') {
    const { message, reply, request } = await messages.create(json, headers, authorize);
    response.setHeader('request-id', `req_${messages.requests.length}`);
    if (!options.plain) setRateLimits(response, request);
    return request.body.stream
      ? sendStream(response, message, reply, options.pace)
      : sendWhole(response, message, reply);
  }

  const notFound = new Rejection({ status: 404, message: `Not found: ${endpoint}` });
  if (options.plain) throw notFound;
  authorize();
  const info = (id: string) => modelInfo(id, messages.model(id));
  const modelId = /^GET \/v1\/models\/(.+)/.exec(endpoint)?.[1];
  if (modelId) sendJson(response, info(decodeURIComponent(modelId)));
  else if (endpoint === 'GET /v1/models') {
    const ids = messages.modelIds;
    sendJson(response, { data: ids.map(info), has_more: false, first_id: ids[0], last_id: ids.at(-1) });
  } else if (endpoint === 'POST /v1/messages/count_tokens') {
    sendJson(response, { input_tokens: messages.count(json, headers) });
  } else throw notFound;
}

export async function startFakeApi(initial: FakeOptions = {}): Promise<FakeApi> {
  const options = { ...initial };
  const messages = new Messages(options);
  const { requests } = messages;
  const server = createServer((incoming, response) => {
    route(incoming, response, messages, options).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      // A broken script is a 400, so that the client reports it at once and does not retry.
      else sendFailure(response, error instanceof Rejection ? error.failure : { status: 400, message: String(error) });
    });
  });
  // Closing an idle connection can race with the client's reuse of it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey: options.apiKey ?? 'fake-key',
    options,
    requests,
    get last() {
      const last = requests.at(-1);
      if (!last) throw new Error('The fake API has had no request.');
      return last;
    },
    get rejections() {
      return requests.flatMap(({ rejection, injected }) => (injected ? [] : (rejection ?? [])));
    },
    get usd() {
      return requests.reduce((total, request) => total + request.usd, 0);
    },
    reply: (...scripts) => void messages.scripts.push(...scripts),
    hold(reply = { text: 'Working on it.' }) {
      const gate = new AbortController();
      const until = once(gate.signal, 'abort');
      const started = new Promise<Recorded>((resolve) => {
        messages.scripts.push((request) => {
          resolve(request);
          return { ...reply, until };
        });
      });
      return { started, release: () => gate.abort() };
    },
    fail: (...failures) => void messages.failures.push(...failures),
    evict: () => messages.cache.clear(),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
