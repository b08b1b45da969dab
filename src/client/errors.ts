export interface ResponseError {
  message: string;
  extensions?: { code?: unknown };
}

/** The service refused a request, or could not be reached. `code` is the service's, or `UNREACHABLE`. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function errorOf(errors: readonly ResponseError[]): ClientError {
  const code = errors[0]?.extensions?.code;
  return new ClientError(
    typeof code === 'string' ? code : 'GRAPHQL_ERROR',
    errors.map((error) => error.message).join('\n'),
  );
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
