export interface Operation {
  query: string;
  variables?: string;
}

/** The operation travels in the fragment, which no server or log sees. */
export function graphiqlLink(query: string, variables: object): string {
  return `/graphql#${new URLSearchParams({ query: query.trim(), variables: JSON.stringify(variables, null, 2) })}`;
}

export function linkedOperation(hash: string): Operation | undefined {
  const params = new URLSearchParams(hash.slice(1));
  const query = params.get('query');
  return query ? { query, variables: params.get('variables') ?? '' } : undefined;
}
