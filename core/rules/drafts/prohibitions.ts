import { spansIn, type Statement } from './statements'

// A wrong check is worse than none. So a sentence counts only if every word from its "never" to the end of its
// clause is understood: "never use `rg` for codemods" forbids nothing that a program could tell.

export type Act = 'run' | 'edit' | 'import' | 'use'

export interface Prohibition {
  act: Act
  /** The code spans that it names. */
  things: string[]
  /** Where it holds, if not everywhere: in tests, outside them, or in a folder. */
  only?: 'tests' | 'product' | { folder: string }
}

const span = '`[^`]+`'
const list = `${span}(?: ?(?:,|/|,? ?(?:or|and|nor)) ?${span})*`
const never =
  "(?:(?:must|should) )?never(?: ever)?|(?:(?:do|must|should|shall) not|don['’]t)(?: ever)?|mustn['’]t|under no circumstances|avoid|no|(?:absolutely )?(?:forbidden|banned|prohibited)"
const verbs: Record<Act, string> = {
  run: 'run|running|execute|invoke',
  edit: '(?:hand-)?edit|editing|modify|modifying|touch|change|update',
  import: 'import|importing|imports|depend on',
  use: 'use|using|call|calling|add|adding|write|introduce|leave|(?:commit|push) with|commit|bypass(?: \\w+)? with|skip hooks with',
}
const verb = Object.values(verbs).join('|')
const nouns =
  '(?:log|logging|debug|statements?|calls?|comments?|types?|casts?|macros?|methods?|functions?|keyword|commands?|flags?|package|module|library|files?|folder|directory|suppressions?|directives?|syntax)'
const filler = `(?: (?:manually|directly|new|the|any|anything|raw|generated|from|in|under|inside|${nouns}))*`
const start = '(?:^|(?<=[:;,(—–] ?| - |\\b(?:and|you|agents?|please|we) ))'

const forbidding = new RegExp(
  `${start}(?:${never}):?(?: (?:manually |directly )?(?<verb>${verb}))?${filler}:? (?:(?<things>${list})|\\((?<within>${list})\\))(?<rest>.*)`,
  'i',
)
const replacing = new RegExp(
  `^(?:[\\w ]{1,24}: )?(?:always |only )?(?<verb>use|run|import) (?:the )?(?:${list}|(?:\\w+ )?logg(?:er|ing)(?: module)?)(?: for (?:all )?(?:logging|package management|everything))?[ ,;(—–-]*(?:instead of|rather than|(?:and )?not|never)(?: raw)? (?<things>${list})(?<rest>.*)`,
  'i',
)
const isForbidden = new RegExp(
  `^(?<things>${list})(?: ${nouns})? (?:(?:is|are) (?:strictly )?(?:forbidden|banned|prohibited|(?:not|never) (?:allowed|permitted))|(?:must|should) (?:not|never) be (?:used|called))(?<rest>.*)`,
  'i',
)
/** The path comes first: "`gen/` is generated; do not edit it". */
const isGenerated = new RegExp(
  `^(?:the |everything in |(?:all |the )?files (?:in|under) )?(?<things>${list})(?: ${nouns})?(?:(?: is| are| ?[:—–-])? \\(?(?:auto-?)?generated(?: code| files| (?:by|from) (?:${span}|[\\w ]{1,30}))?[ ,;.:(—–-]+(?:so |and )?(?:${never}) (?:manually )?(?:${verbs.edit})(?: it| them)?| (?:must|should) (?:not|never) be (?:edited|modified))(?<rest>.*)`,
  'i',
)
const listed = new RegExp(`^(?<things>${list})(?<rest>.*)`)
const forbiddingLead = new RegExp(
  `^(?:(?:absolutely |strictly )?(?:forbidden|banned|prohibited)(?: \\w+){0,2}|(?:you )?(?:${never})(?: (?<verb>${verb}))?(?: (?:these|the following|any of these))?(?: ${nouns})?):?$`,
  'i',
)

const harmless = new RegExp(
  `^(?: (?:${nouns}|directly|manually|by hand|for (?:logging|debugging)|anywhere|at all|ever|yourself|here|in this (?:repo(?:sitory)?|project|codebase)))*`,
  'i',
)
const places: [RegExp, Prohibition['only']][] = [
  [/^ in (?:tests or production code|(?:committed|new|any|the) code(?:base)?)/i, undefined],
  [
    /^ (?:in (?:production|library|non-test|application|runtime)(?: code)?|(?:outside(?: of)?|except in) test(?:s| code))/i,
    'product',
  ],
  [/^ in (?:unit )?test(?:s| code| files)/i, 'tests'],
]
/** The person can still run a command that they ask for. */
const unlessAsked =
  /(?:,? (?:unless|without)) (?:\w+ ){0,3}?(?:user|explicit(?:ly)?|asked|told|instructed|requested|permission|approval)\b.*/i
const endOfClause =
  /^\)?(?:[.!]?$|[;:] | ?[—–→] ?| --? | \(|,? (?:or any|because|since|as (?:it|they|this)|which|(?:always )?use|prefer|instead)\b|, (?:it is|it['’]s|they are|CI) )/i
const exception =
  /\b(?:unless|except|only (?:if|when|for)|if (?:you|it|needed|necessary)|when(?:ever)?|where possible|is (?:fine|ok|okay|allowed)|are (?:fine|ok|allowed)|only [\w ]+ (?:may|can))\b|^ \((?:in|on|to|for|from|with|inside|outside)\b|^,? or any [^.;]*\b(?:in|on|for)\b/i
/** What comes before "never" may narrow it: "In migrations, never…". */
const condition =
  /\b(?:when|if|while|unless|during|for|in|on|inside|within|after|before|once|until|example)\b/i
const packageManager =
  /(`[^`]*`)|\b(npm|npx|yarn|pnpm|bun|pip|uv|poetry)\b(?=[.,;)]|$| (?:or|and|instead|not|rather|directly|for)\b)/g

/** Code that people write without backticks: a call, a git command with an option, a folder. */
const bareCode =
  /(`[^`]*`)|(?<= )(console\.\w+(?:\(\))?|\.?\w[\w.]*\(\)|git [a-z]+(?: --?[a-z][\w-]*)+|(?:[\w.-]+\/)+)(?=[.,;]?(?: |$))/g
const forcePush = /(`[^`]*`)|\bforce[- ]push\b/gi

function withBackticks(text: string): string {
  const quote = (_: string, code?: string, bare?: string) => code ?? `\`${bare}\``
  return text
    .replace(forcePush, (_, code?: string) => code ?? '`git push --force`, `git push -f`')
    .replace(bareCode, quote)
    .replace(packageManager, quote)
}

export function prohibitionIn({ text, next, lead, heading }: Statement): Prohibition | undefined {
  if (/^(?:the (?:only |one )?)?except/i.test(next)) return undefined
  const quoted = withBackticks(text)
  const generated = [quoted, `${quoted} ${next}`].map((each) => isGenerated.exec(each)).find(Boolean)
  const led = lead ? (forbiddingLead.exec(lead) ?? forbiddingLead.exec(heading)) : null
  const match =
    generated ??
    [forbidding, replacing, isForbidden, ...(led ? [listed] : [])]
      .map((form) => form.exec(quoted))
      .find(Boolean)
  if (!match || condition.test(quoted.slice(0, match.index))) return undefined
  if (lead.endsWith(':') && condition.test(lead)) return undefined

  const {
    verb: said = generated ? 'edit' : (led?.groups?.verb ?? 'use'),
    things,
    within,
    rest: tail = '',
  } = match.groups!
  const act = (Object.keys(verbs) as Act[]).find((each) =>
    new RegExp(`^(?:${verbs[each]})$`, 'i').test(said),
  )!
  const { only, rest } = placeOf(tail.replace(unlessAsked, '').replace(harmless, ''))
  if (!endOfClause.test(rest) || exception.test(rest)) return undefined
  return {
    act,
    only,
    things: spansIn((things ?? within)!).map((thing) => thing.trim()),
  }
}

function placeOf(tail: string): { only?: Prohibition['only']; rest: string } {
  const [said, folder] = /^ (?:in|under|inside) `([^`]+)`/.exec(tail) ?? []
  if (said) return { only: { folder: folder!.replace(/^\.\/|\/\**$/g, '') }, rest: tail.slice(said.length) }
  const [words, only] = places.find(([each]) => each.test(tail)) ?? []
  return { only, rest: words ? tail.replace(words, '') : tail }
}
