// Writes the options' schema into openclaw.plugin.json, where OpenClaw checks a config before it loads the plugin.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { optionsSchema } from '../src/settings.ts';

const file = fileURLToPath(new URL('../openclaw.plugin.json', import.meta.url));
const { $schema: _dialect, ...configSchema } = z.toJSONSchema(optionsSchema, { io: 'input', target: 'draft-7' });
writeFileSync(file, `${JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), configSchema }, null, 2)}\n`);
execFileSync('biome', ['format', '--write', file]);
