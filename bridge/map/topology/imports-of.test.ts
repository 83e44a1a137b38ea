import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { listFiles } from '../files/list-files'
import { importsReader } from './imports-of'

/** Each import of unsaved content as `line specifier > files`. An array of paths makes empty files. */
async function importsIn(tree: Record<string, unknown>, empty: string[], path: string, lines: string[]) {
  const root = scratchTree({
    ...Object.fromEntries(empty.map((file) => [file, ''])),
    ...Object.fromEntries(
      Object.entries(tree).map(([file, body]) => [
        file,
        typeof body === 'string' ? body : JSON.stringify(body),
      ]),
    ),
  })
  const read = importsReader(root, await listFiles(root))
  const imports = await read(path, lines.join('\n'))
  expect(await read(path, `\uFEFF${lines.join('\r\n')}`)).toEqual(imports)
  return imports.map(({ line, specifier, files }) => `${line} ${specifier} > ${files.join(' ')}`.trim())
}

describe('TypeScript and JavaScript', () => {
  test('every form of import counts, and none in a comment or string', async () => {
    const files = ['a.ts', 'b.tsx', 'c/index.js', 'c.css', 'd.json', 'e.mts', 'index.ts']
    expect(
      await importsIn({}, files, 'c/new.ts', [
        `import a, { type B } from '../a'`,
        `export * from "../b.js"`,
        `import '../c.css?inline'`,
        `import d = require('../d.json')`,
        `const e = () => import(/* lazy */ '../e.mjs')`,
        'const c = require(`.`), up = require("..")',
        `// import x from './x'`,
        `const text = "require('./x')", list = Array.from('./x'), any = import(\`./\${x}\`)`,
        `type T = import('zod').ZodType`,
        `import gone from '../../a'`,
        `function broken( {`,
      ]),
    ).toEqual([
      '1 ../a > a.ts',
      '2 ../b.js > b.tsx',
      '3 ../c.css?inline > c.css',
      '4 ../d.json > d.json',
      '5 ../e.mjs > e.mts',
      '6 . > c/index.js',
      '6 .. > index.ts',
      '9 zod >',
      '10 ../../a >',
    ])
  })

  test('tsconfig paths hold through extends, references, comments and a base that is not installed', async () => {
    const tree = {
      '.gitignore': '.generated',
      'config/base.json': `\uFEFF{ // shared
        "extends": ["@tsconfig/strictest", "./base"],
        "compilerOptions": { "paths": { "@/*": ["../missing/*", "../lib/*"], "@/ui/*": ["\${configDir}/ui/*"], }, },
      }`,
      'web/tsconfig.json': { references: [{ path: './tsconfig.app.json' }] },
      'web/tsconfig.app.json': { extends: '../config/base' },
      'kit/jsconfig.json': { extends: './.generated/tsconfig.json', compilerOptions: { baseUrl: 'src' } },
      'kit/.generated/tsconfig.json': { compilerOptions: { paths: { $db: ['../../lib/db'] } } },
    }
    const files = ['lib/db.ts', 'lib/ui/Button.tsx', 'web/ui/Button.tsx', 'kit/src/cart.js']
    const lines = ['@/db', '@/ui/Button', '$db', 'cart'].map((name) => `import '${name}'`)
    expect(await importsIn(tree, files, 'web/src/x.ts', lines)).toEqual([
      '1 @/db > lib/db.ts',
      '2 @/ui/Button > web/ui/Button.tsx',
      '3 $db >',
      '4 cart >',
    ])
    expect((await importsIn(tree, files, 'kit/x.js', lines)).slice(2)).toEqual([
      '3 $db > lib/db.ts',
      '4 cart > kit/src/cart.js',
    ])
  })

  test.each([
    ['npm', { 'package.json': { workspaces: ['./packages/*/', '!packages/react'] } }],
    ['Yarn', { 'package.json': { workspaces: { packages: ['packages/{ui,db,config}'] } } }],
    ['pnpm', { 'pnpm-workspace.yaml': "packages:\r\n  - packages/**\r\n  - '!**/react'" }],
  ])('%s workspaces lead to sources, not to built files', async (_, root) => {
    const tree = {
      ...root,
      'packages/ui/package.json': {
        name: '@shop/ui',
        exports: { '.': { import: './dist/esm/index.js' }, './icons/*': './art/*.tsx' },
      },
      'packages/db/package.json': { name: 'db', main: 'lib/client.js' },
      'packages/react/package.json': { name: 'react' },
      'packages/broken/package.json': '{',
      'packages/config/package.json': { name: '@shop/config' },
      'packages/config/tsconfig.json': { compilerOptions: { paths: { '~/*': ['${configDir}/*'] } } },
      'app/tsconfig.json': { extends: '@shop/config' },
      'app/package.json': { imports: { '#lib/*': './lib/*.ts' }, dependencies: { tool: 'file:../tool' } },
    }
    const files = ['ui/src/index.ts', 'ui/art/x.tsx', 'db/src/client.ts', 'db/src/sql.ts', 'react/index.js']
      .map((path) => `packages/${path}`)
      .concat('app/lib/a.ts', 'tool/index.js')
    const names = ['@shop/ui', '@shop/ui/icons/x', 'db', 'db/sql', 'react', '#lib/a', '~/lib/a', 'tool']
    expect(
      await importsIn(
        tree,
        files,
        'app/x.ts',
        names.map((name) => `import '${name}'`),
      ),
    ).toEqual([
      '1 @shop/ui > packages/ui/src/index.ts',
      '2 @shop/ui/icons/x > packages/ui/art/x.tsx',
      '3 db > packages/db/src/client.ts',
      '4 db/sql > packages/db/src/sql.ts',
      '5 react >',
      '6 #lib/a > app/lib/a.ts',
      '7 ~/lib/a > app/lib/a.ts',
      '8 tool > tool/index.js',
    ])
  })

  test('a configuration outside the project is not read', async () => {
    const outside = scratchTree({ 'base.json': '{"compilerOptions":{"paths":{"a":["${configDir}/a"]}}}' })
    const root = scratchTree({ 'a.ts': '', 'tsconfig.json': '{"extends":"./base.json"}' })
    symlinkSync(join(outside, 'base.json'), join(root, 'base.json'))
    expect(await importsReader(root, await listFiles(root))('x.ts', `import 'a'`)).toMatchObject([
      { files: [] },
    ])
  })
})

test('Python: absolute, relative, submodules and sibling distributions', async () => {
  const files = ['__init__', 'db', 'api/__init__', 'api/json', 'api/routes']
    .map((name) => `server/src/shop/${name}.py`)
    .concat('libs/money/pyproject.toml', 'libs/money/money/__init__.py')
  expect(
    await importsIn({}, files, 'server/src/shop/api/new.py', [
      'import json, shop.db as db',
      'from . import routes, VERSION',
      'from ..db import *',
      'def lazy():',
      '    """import shop"""',
      '    from money import (Price as P)',
      'import shop._compiled',
    ]),
  ).toEqual([
    '1 json >',
    '1 shop.db > server/src/shop/db.py',
    '2 . > server/src/shop/api/routes.py server/src/shop/api/__init__.py',
    '3 ..db > server/src/shop/db.py',
    '6 money > libs/money/money/__init__.py',
    '7 shop._compiled > server/src/shop/__init__.py',
  ])
})

test('Go: packages of every module in the repository, without their tests', async () => {
  const tree = {
    'go.mod': 'module example.com/shop\r\n',
    'tools/go.mod': '// x\nmodule "example.com/shop/kit/v2"',
  }
  const files = ['db/a.go', 'db/b.go', 'db/b_test.go', 'db/deep/c.go', 'tools/kit.go', 'vendor/x.org/y/y.go']
  expect(
    await importsIn(tree, files, 'cmd/main.go', [
      'package main',
      'import (',
      '  "fmt"',
      '  store "example.com/shop/db"',
      '  _ `example.com/shop/kit/v2`',
      ')',
      'import "x.org/y"',
    ]),
  ).toEqual([
    '3 fmt >',
    '4 example.com/shop/db > db/a.go db/b.go',
    '5 example.com/shop/kit/v2 > tools/kit.go',
    '7 x.org/y > vendor/x.org/y/y.go',
  ])
})

test('Rust: modules, use trees, paths in code and workspace crates', async () => {
  const tree = {
    'app/Cargo.toml':
      '[package]\nname = "app"\n[dependencies]\nserde = "1"\ncash = { package = "shop-money" }',
    'money/Cargo.toml': '[package]\nname = "shop-money"',
  }
  const files = [
    'main',
    'db/mod',
    'db/pool',
    'log',
    'api',
    'api/auth',
    'api/cart/line',
    'api/cart/unix',
    'api/odd',
  ]
    .map((name) => `app/src/${name}.rs`)
    .concat('money/src/lib.rs', 'money/src/tax.rs')
  expect(
    await importsIn(tree, files, 'app/src/api/cart.rs', [
      'mod line;',
      'use crate::db::{self, pool::Pool as P};',
      'use super::{auth::*, Router};',
      'use cash::tax::Rate; use serde::Serialize;',
      'fn f() { crate::log::warn(); u8::MAX; line::total(); } // crate::main',
      'mod tests { use super::*; use super::super::auth; }',
      '#[path = "odd.rs"] mod even;',
      'cfg_unix! { mod unix; }',
    ]),
  ).toEqual([
    '1 self::line > app/src/api/cart/line.rs',
    '2 crate::db > app/src/db/mod.rs',
    '2 crate::db::pool::Pool > app/src/db/pool.rs',
    '3 super::auth > app/src/api/auth.rs',
    '3 super::Router > app/src/api.rs',
    '4 cash::tax::Rate > money/src/tax.rs',
    '4 serde::Serialize >',
    '5 crate::log::warn > app/src/log.rs',
    '6 super::auth > app/src/api/auth.rs',
    '7 odd.rs > app/src/api/odd.rs',
    '8 self::unix > app/src/api/cart/unix.rs',
  ])
})

test('Java: classes, static members, and only the used classes of a wildcard or its own package', async () => {
  const files = ['db/Pool', 'db/Sql', 'model/Cart', 'model/Unused', 'api/Auth', 'api/Noted']
    .map((name) => `app/src/main/java/shop/${name}.java`)
    .concat('aaa/src/main/java/shop/db/Pool.java')
  const imports = await importsIn({}, files, 'app/src/test/java/shop/api/New.java', [
    'package shop.api;',
    'import java.util.List;',
    'import shop.db.Pool.Lease;',
    'import static shop.db.Sql.*;',
    'import shop.model.*;',
    '/** See Noted. */ class New { List<Cart> carts = Auth.carts(); }',
  ])
  expect(imports.map((text) => text.replace('app/src/main/java/shop/', ''))).toEqual([
    '1 shop.api.* > api/Auth.java',
    '2 java.util.List >',
    '3 shop.db.Pool.Lease > db/Pool.java',
    '4 shop.db.Sql.* > db/Sql.java',
    '5 shop.model.* > model/Cart.java',
  ])
})

test('content past the limit is refused, not passed as having no imports', async () => {
  await expect(importsReader(scratchTree(), [])('big.ts', ' '.repeat(3 * 2 ** 20))).rejects.toThrow(
    'The imports of big.ts cannot be read. The file is 3.0 MB. The limit is 2 MB.',
  )
})

test('a script is left unparsed only if none of its imports matters', async () => {
  const read = importsReader(scratchTree(), [])
  const importsDb = (imports: { specifier: string }[]) => imports.some(({ specifier }) => specifier === 'db')
  expect(await read('a.ts', "import 'fs'; require(`os`)", importsDb)).toEqual([])

  const gap = fc.constantFrom('', ' ', '\n', "/* from ' */", '// import "\n')
  const name = fc.constantFrom("'db'", '"db"', '`db`', "'fs'", String.raw`'it\'s'`, '`${x}`')
  const form = fc.constantFrom(
    'import_@',
    'import a from_@',
    'export * from_@',
    'import_(_@)',
    'require_(_@)',
    'x(@)',
  )
  const statement = fc
    .tuple(gap, form, gap, name)
    .map(
      ([before, text, between, specifier]) => before + text.replaceAll('_', between).replace('@', specifier),
    )
  await fc.assert(
    fc.asyncProperty(fc.array(statement, { maxLength: 3 }), async (statements) => {
      const text = statements.join(';')
      expect(importsDb(await read('a.ts', text, importsDb))).toBe(importsDb(await read('a.ts', text)))
    }),
    { seed: 1, numRuns: 500 },
  )
})
