const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** An HTTP error as the API sends it. */
export interface Failure {
  status: number;
  message?: string;
  /** `error.details.error_code` */
  code?: string;
  headers?: Record<string, string>;
}

export class Rejection extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function reject(message: string, code?: string): never {
  throw new Rejection({ status: 400, message, code });
}

export function errorBody({ status, message, code }: Failure) {
  const type = ERROR_TYPES[status] ?? 'api_error';
  return { type: 'error', error: { type, message: message ?? type, details: code ? { error_code: code } : undefined } };
}

/** Ready-made arguments for `FakeApi.fail`. */
export const FAILURES = {
  badKey: { status: 401, message: 'invalid API key' },
  noCredit: { status: 402, message: 'Your credit balance is too low.' },
  tooLarge: { status: 413, message: 'Request exceeds the maximum allowed number of bytes.' },
  rateLimit: { status: 429, message: 'This request would exceed your rate limit.', headers: { 'retry-after': '1' } },
  spendLimit: { status: 429, message: 'You have reached your spend limit.', code: 'enforced_spend_limit_reached' },
  internal: { status: 500, message: 'Internal server error' },
  overloaded: { status: 529, message: 'Overloaded' },
  binding: { status: 400, message: 'messages.1.content.0: this thinking block is bound to a different conversation' },
} satisfies Record<string, Failure>;
