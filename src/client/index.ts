export { type Client, type ClientOptions, createClient, type TypedDocument } from './client.ts';
export { ClientError } from './errors.ts';
export * from './generated/graphql.ts';
export type { SubscribeOptions } from './subscribe.ts';
