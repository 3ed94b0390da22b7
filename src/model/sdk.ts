export type Sdk = typeof import('@anthropic-ai/sdk');

let loading: Promise<Sdk> | undefined;

/** The SDK is the largest library here, and the first screen does not need it. */
export const loadSdk = (): Promise<Sdk> => (loading ??= import('@anthropic-ai/sdk'));
