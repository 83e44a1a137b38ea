// The read-only commands. Each lists the options known to be harmless, so any other one asks.
import type { Argument } from '../parts'
import { searchFor } from '../search-filter'
import { hasOption, readOptions, valuesOf, type Options } from './options'
import { files, noFiles, noOptionFromWildcard, sameFor, type Reader } from './reader'
import { awk, jq, sed } from './scripted-readers'
import { toolReports } from './tool-reports'
import { reads, readsOrHere, textsOf, writes, type Operand, type Usage } from './usage'

const digits = '0123456789'

/** The files that a search reads. Its first operand is the pattern, unless an option gave that. */
function searched(options: Options): { paths: Argument[]; patternFiles: Argument[] } {
  const named =
    hasOption(options, 'e', 'regexp', 'f', 'file', 'files') || options.operands[0]?.glob !== undefined
  return { paths: options.operands.slice(named ? 0 : 1), patternFiles: valuesOf(options, 'f', 'file') }
}

/** Marks the operands of a search with what it looks for. */
function searching(operands: Operand[], options: Options, globs: Argument[]): Operand[] {
  const given = valuesOf(options, 'e', 'regexp')
  const patterns = given.length > 0 ? given : options.operands.slice(0, 1)
  const printsAnyLine =
    hasOption(options, 'v', 'invert-match', 'f', 'file') || patterns.some((arg) => !arg.known || arg.glob)
  const search = searchFor(printsAnyLine ? [] : textsOf(patterns), textsOf(globs))
  return operands.map((operand) => ({ ...operand, search }))
}

const searchNames =
  'regexp: file: ignore-case word-regexp line-regexp fixed-strings invert-match line-number count quiet text ' +
  'only-matching files-with-matches files-without-match with-filename no-filename no-messages null ' +
  'max-count: context: after-context: before-context: line-buffered'

function grep(args: Argument[]): Usage {
  const options = readOptions(
    args,
    `${digits}EFGPiwxvnclLoqsHhraIbZze:f:m:A:B:C: ${searchNames} recursive extended-regexp perl-regexp ` +
      'include: exclude: exclude-dir: binary-files: color',
  )
  const { paths, patternFiles } = searched(options)
  const recursive = hasOption(options, 'r', 'R', 'recursive')
  // After an --exclude, GNU grep reads the files that no option names.
  const globs = hasOption(options, 'exclude') ? [] : valuesOf(options, 'include')
  const operands = recursive ? searching(readsOrHere(paths, 'all'), options, globs) : reads(paths)
  return { readOnly: options.understood, operands: [...operands, ...reads(patternFiles)] }
}

function ripgrep(args: Argument[]): Usage {
  const options = readOptions(
    args,
    `0.FPUiSswxvnNcloqHIaubpe:f:m:A:B:C:g:t:T:M:d:j:r: ${searchNames} files hidden no-ignore no-ignore-vcs ` +
      'glob: iglob: type: type-not: smart-case case-sensitive multiline multiline-dotall pcre2 heading ' +
      'no-heading no-line-number column vimgrep json stats trim count-matches max-depth: max-columns: ' +
      'max-filesize: sort: sortr: replace: color:',
  )
  const { paths, patternFiles } = searched(options)
  const choosesFiles = hasOption(options, '.', 'hidden', 'u', 't', 'type')
  const globs = valuesOf(options, 'g', 'glob', 'iglob').filter((glob) => !glob.text.startsWith('!'))
  const reach = choosesFiles || globs.length > 0 ? 'all' : 'visible'
  const operands = hasOption(options, 'files')
    ? readsOrHere(paths)
    : searching(readsOrHere(paths, reach), options, globs)
  return { readOnly: options.understood, operands: [...operands, ...reads(patternFiles)] }
}

function diff(args: Argument[]): Usage {
  const options = readOptions(
    args,
    'aBbciNpqrsuwyU:C:W:x: brief recursive unified color side-by-side suppress-common-lines exclude: ' +
      'ignore-all-space ignore-blank-lines ignore-space-change ignore-case strip-trailing-cr',
  )
  const onlyNames = hasOption(options, 'q', 'brief')
  return {
    readOnly: options.understood,
    operands: reads(options.operands, 'all').map((operand) => ({ ...operand, unopened: onlyNames })),
    // In a folder it follows links, wherever they lead.
    takesNoFolder: !onlyNames,
  }
}

/** A second operand is written to. */
function xxd(args: Argument[]): Usage {
  const { understood, operands } = readOptions(args, 'l:s:c:g:', true)
  return { readOnly: understood && operands.length < 2 && !operands[0]?.glob, operands: reads(operands) }
}

function sort(args: Argument[]): Usage {
  const options = readOptions(args, 'bdfghMnrsuVzk:t:o: reverse unique numeric-sort key: output:')
  const output = valuesOf(options, 'o', 'output')
  return {
    readOnly: options.understood && output.length === 0,
    operands: [...reads(options.operands), ...writes(output)],
  }
}

function uniq(args: Argument[]): Usage {
  const { understood, operands, given } = readOptions(args, 'cdiu count')
  return {
    readOnly:
      understood && operands.length < 2 && !operands[0]?.glob && !given.some((each) => each.afterOperand),
    operands: [...reads(operands.slice(0, 1)), ...writes(operands.slice(1))],
  }
}

function test(args: Argument[]): Usage {
  const isFileTest = (arg?: Argument) => /^-[edfsrwxL]$/.test(arg?.text ?? '')
  const isComparison = (arg: Argument) =>
    !/^-|[$`]/.test(arg.text) || /^-([nzao]|eq|ne|[lg][te])$/.test(arg.text)
  return {
    readOnly: args.every((arg) => isFileTest(arg) || isComparison(arg)),
    operands: reads(args.filter((_, index) => isFileTest(args[index - 1]))),
    // `-v 'a[$(command)]'` evaluates the subscript.
    intricate: args.find((arg) => arg.text === '-v'),
  }
}

function printf(args: Argument[]): Usage {
  const format = args[args[0]?.text === '--' ? 1 : 0]
  // `-v` and `%n` set variables, and zsh evaluates the arguments of `%d` as arithmetic.
  const sets =
    format && (!format.known || /^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(format.text)) ? format : undefined
  return {
    readOnly: !/%(?!-?\d*s)/.test(format?.text.replaceAll('%%', '') ?? ''),
    operands: [],
    intricate: sets,
  }
}

const findFlags = /^(-(print0?|prune|empty|not|and|or|a|o|depth|ls|quit|xdev|readable|executable)|[()!])$/
const findTests =
  /^-(i?(name|path|regex|wholename)|type|size|(max|min)depth|[acm](time|min)|perm|user|printf|newer|newermt)$/

function find(args: Argument[]): Usage {
  const end = args.findIndex((arg) => /^[-(!]/.test(arg.text))
  const [paths, expression] = end < 0 ? [args, []] : [args.slice(0, end), args.slice(end)]
  let readOnly = true
  for (let index = 0; index < expression.length; index++) {
    const text = expression[index]?.text ?? ''
    if (findTests.test(text)) index++
    else readOnly &&= findFlags.test(text)
  }
  const after = (option: RegExp) => expression.filter((_, at) => option.test(expression[at - 1]?.text ?? ''))
  const [compared, reports] = [after(/^-newer$/), after(/^-f(print[0f]?|ls)$/)]
  const deleted = expression.some((arg) => arg.text === '-delete') ? paths : []
  return {
    readOnly,
    operands: [...readsOrHere(paths), ...reads(compared), ...writes(reports), ...writes(deleted, 'all')],
  }
}

/** Without the options that run a command or follow links. */
function fd(args: Argument[]): Usage {
  const options = readOptions(
    args,
    '0FHIagipsud:e:t:E: hidden no-ignore glob max-depth: extension: type: exclude:',
  )
  return { readOnly: options.understood, operands: readsOrHere(options.operands.slice(1)) }
}

/** Only in this one form, which ends in the archive's whole name: given part of one, they try endings of their own. */
const archive =
  (form: RegExp): Reader =>
  (args) => {
    const words = textsOf(args)
    // To tar, a colon names another host. Unzip expands wildcards by itself.
    const readOnly = form.test(words.join(' ')) && words.every((word) => /^[\w./@+-]+$/.test(word))
    return { readOnly, operands: readOnly ? reads(args.slice(-1)) : [] }
  }

function tree(args: Argument[]): Usage {
  const usage = files('adfiFCnhsL:I:P: dirsfirst gitignore noreport prune', readsOrHere)(args)
  // In `-Lo 1 file` it takes both values from the words that follow.
  return { ...usage, readOnly: usage.readOnly && !args.some(({ text }) => /^-[a-zA-Z]*[LIP]\D/.test(text)) }
}

export const readers = new Map<string, Reader>([
  ...sameFor(
    'echo true false : pwd whoami uname basename dirname tr sleep seq id nproc uptime free',
    noFiles(),
  ),
  ['exit', noFiles((words) => words.every((word) => /^\d+$/.test(word)))],
  ['which', noFiles((words) => words.every((word) => /^(-a|\w[\w.+-]*)$/.test(word)))],
  ['type', noFiles((words) => words.every((word) => /^(-[apt]|\w[\w.+-]*)$/.test(word)))],
  ['lsof', noFiles((words) => /^(-[nPt]+ )*-[nPt]*i ?(tcp)?:\d+$/.test(words.join(' ')))],
  ['hostname', noFiles((words) => words.length === 0)],
  ['command', noFiles((words) => /^-[vV]( \w[\w.+-]*)+$/.test(words.join(' ')))],
  ['date', noFiles((words) => words.every((word) => /^(-u$|\+)/.test(word)))],
  ['set', noFiles((words) => /^(-[eux]+ |-[eux]*o pipefail )+$/.test(`${words.join(' ')} `))],
  ['printf', printf],
  ...sameFor('test [', noOptionFromWildcard(test)),
  [
    'ls',
    files(
      '1AaCFGRSTdghiklmnoprstuvx all almost-all human-readable color group-directories-first',
      readsOrHere,
    ),
  ],
  ['tree', noOptionFromWildcard(tree)],
  ['du', files('achkmsxd: max-depth: summarize human-readable', readsOrHere)],
  ['cat', files('AbeEnstTuv number')],
  ...sameFor('head tail', files(`${digits}qvn:c: lines: bytes: quiet`)),
  ['wc', files('clmwL lines words bytes chars')],
  ['nl', files('b:n:s:v:w:')],
  ['cut', files('sb:c:d:f: delimiter: fields:')],
  ['stat', files('c: format:')],
  ['file', files('bi brief mime mime-type')],
  ['readlink', files('f')],
  ['df', files('hikP', readsOrHere)],
  ['cmp', files('bls silent')],
  ['comm', files('123')],
  ['paste', files('sd:')],
  ['column', files('ts:')],
  ['fold', files('sw:')],
  ['od', files('bcvxA:N:j:t:')],
  ['hexdump', files('Ccvn:s:')],
  ['base64', files('d decode')],
  ['shasum', files('a:')],
  ...sameFor('realpath tac rev cksum md5sum sha1sum sha256sum sha512sum', files('')),
  ...toolReports,

  ['sort', noOptionFromWildcard(sort)],
  ['uniq', uniq],
  ['xxd', xxd],
  ['diff', noOptionFromWildcard(diff)],
  ['jq', noOptionFromWildcard(jq)],
  ['awk', noOptionFromWildcard(awk)],
  ['sed', noOptionFromWildcard(sed)],
  ['find', noOptionFromWildcard(find)],
  ...sameFor('grep egrep fgrep', grep),
  ['rg', noOptionFromWildcard(ripgrep)],
  ['fd', noOptionFromWildcard(fd)],
  ['tar', noOptionFromWildcard(archive(/^-?t[vzjJ]*f [^- ]\S*$/))],
  ['unzip', noOptionFromWildcard(archive(/^-l [^- ]\S*\.(zip|jar|whl)$/))],
  ['zcat', noOptionFromWildcard(archive(/^[^- ]\S*\.gz$/))],
])
