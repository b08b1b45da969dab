const [work = '', args = '[]'] = process.argv.slice(2);
const [module, name = ''] = work.split('.');
process.on('disconnect', () => process.exit());
const result: unknown = await (await import(`../work/${module}.ts`))[name](...JSON.parse(args));
process.send?.(result ?? null, () => process.exit());
