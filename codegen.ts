import type { CodegenConfig } from '@graphql-codegen/cli';

/** Each user of the API keeps its own operations, and gets typed documents for them beside them. */
const OUTPUTS = {
  'src/client/generated/': 'src/client/*.graphql',
  'cli/generated/': 'cli/**/*.graphql',
  'web/generated/': 'web/operations/*.graphql',
};

const config: CodegenConfig = {
  schema: 'schema/schema.graphql',
  ignoreNoDocuments: true,
  importExtension: '.ts',
  generates: Object.fromEntries(
    Object.entries(OUTPUTS).map(([folder, documents]) => [
      folder,
      {
        preset: 'client',
        documents,
        presetConfig: { fragmentMasking: false },
        config: {
          // Plain strings, so that a client needs no GraphQL parser.
          documentMode: 'string',
          // The command offers an enum's values as the choices of a flag.
          enumType: folder === 'cli/generated/' ? 'const' : 'string-literal',
          useTypeImports: true,
          strictScalars: true,
          scalars: { DateTime: 'string', Long: 'number', JSON: 'unknown' },
        },
      },
    ]),
  ),
};

export default config;
