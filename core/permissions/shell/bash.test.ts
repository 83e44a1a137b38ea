// Checks decide() against what bash really does. PATH holds only stubs that log their arguments, and the
// wrappers under test; `forbidden` is a made-up program, so a command that escaped would find nothing to run.
import { spawnSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { realPath } from '../../../bridge/base/paths'
import { effectsOf } from '../effects'
import { actionOn, bash } from '../test-project'
import type { CallFolders } from '../types'
import { shellParts } from './script'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-bash-')))
const [bin, project, log] = ['bin', 'project', 'log'].map((name) => join(scratch, name))
afterAll(() => rmSync(scratch, { recursive: true }))

const installed = (name: string) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync)
const realPrograms = ['bash', 'sh', 'env', 'timeout', 'nice', 'nohup', 'stdbuf', 'setsid', 'xargs', 'find']
const ready = process.platform === 'linux' && realPrograms.every(installed)

mkdirSync(bin)
if (ready) for (const name of realPrograms) symlinkSync(installed(name), join(bin, name))
for (const name of ['git', 'ls', 'cat', 'forbidden']) {
  const stub = `#!/bin/sh\nline=${name}\nfor word; do line="$line\x1f$word"; done\nprintf '%s\x1e' "$line" >> '${log}'\n`
  writeFileSync(join(bin, name), stub, { mode: 0o755 })
}

const place: CallFolders = {
  cwd: project,
  roots: [project],
  home: project,
  dataFolder: join(scratch, 'data'),
  agentFiles: { config: [], logins: [] },
  readable: [],
  scratch: [],
  realPath,
  namesIn(folder) {
    try {
      return readdirSync(folder)
    } catch {
      return undefined
    }
  },
}

/** Judges a command in a fresh project, and then lets bash run it there. */
function tryOut(command: string) {
  rmSync(project, { recursive: true, force: true })
  mkdirSync(join(project, 'sub'), { recursive: true })
  for (const name of ['a.txt', 'b.txt', '.hidden', 'sub/c.txt']) writeFileSync(join(project, name), '')
  writeFileSync(log, '')
  const before = readdirSync(project, { recursive: true })
  const judged = {
    gitOnly: actionOn(command, { mode: 'acceptEdits', allow: ['Bash(git:*)'] }, place),
    allButForbidden: actionOn(command, { allow: ['Bash'], deny: ['Bash(forbidden:*)'] }, place),
    runs: shellParts(command, place).flatMap((part) =>
      part.kind === 'run' ? [part.args.map(({ text }) => text)] : [],
    ),
    effects: effectsOf(bash(command), place),
  }
  // Returns once every process, background ones too, has closed the output pipes.
  const { error } = spawnSync(join(bin, 'bash'), ['--norc', '-c', command], {
    cwd: project,
    env: { PATH: bin, HOME: project },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 10_000,
  })
  if (error) throw error
  const ran = readFileSync(log, 'utf8')
    .split('\x1e')
    .slice(0, -1)
    .map((line) => line.split('\x1f'))
  const created = readdirSync(project, { recursive: true }).filter((name) => !before.includes(name))
  return { ...judged, ran, created, ranForbidden: ran.some(([program]) => program === 'forbidden') }
}

/** One command a line. ⏎ is a newline, ⇥ a tab, ´ a backtick and § a dollar sign before a brace. */
const commands = (text: TemplateStringsArray) =>
  text.raw
    .join('')
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('⇥', '\t').replaceAll('´', '`').replaceAll('§', '$'))

const harmless = commands`
  git status
  git status; git log
  git status && git log || git diff
  git log | cat
  git log |& cat
  git status & git log
  git status⏎git log
  git \⏎status
  gi\⏎t status
  git⇥status
  "git" 'status'
  g"i"t st\atus
  \git status
  $'git' $'a\tb' $'\x41\101'
  git commit -m 'a; forbidden'
  git commit -m "a && forbidden | b"
  git commit -m '$(forbidden)'
  git commit -m "\$(forbidden)"
  git commit -m '´forbidden´'
  git commit -m "\´forbidden\´"
  git commit -m "a⏎forbidden"
  git commit -m "it's \"so\" \n"
  git commit -m 'a'\''b'
  git commit -m ""
  git log \; forbidden
  git log \| forbidden
  git log \> x
  git log '>' x
  git log forbidden
  git status # ; forbidden
  git status #$(forbidden)
  git log a#b
  # forbidden⏎git status
  git log HEAD@{1} HEAD~2 HEAD^
  git log {} {a} a,b
  git add *.txt
  git add ?.txt sub/*
  git add [ab].txt
  git add [!a].txt
  git add '*.txt' \*.txt "a".*
  git add *.none
  git add */c.txt
  git add */
  git add .h*
  git add {a,b}.txt
  git add {a,b}{1,2}
  git add x{,.bak}
  git add "{a,b}" \{a,b}
  git add ~ ~/a.txt "~" \~ a~ of=~/x --of=~/x
  git add $HOME/a.txt "§{HOME}" '$HOME'
  git add "$PWD/a.txt"
  git log é "日本 語"
  git status > /dev/null
  git status 2>&1
  git status >&2
  git status &> /dev/null
  git status 2>&-
  2>/dev/null git status
  git apply < a.txt
  git apply <<< forbidden
  git apply <<E⏎forbidden⏎E
  git apply <<'E'⏎$(forbidden)⏎E
  git apply <<\E⏎´forbidden´⏎E
  git apply <<E⏎\$(forbidden)⏎E
  git apply <<E⏎ E⏎forbidden⏎E
  git apply <<-E⏎⇥forbidden⏎⇥E
  (git status)
  { git status; }
  ! git status
  time git status
  if git diff; then git log; else git status; fi
  until git status; do git log; done
  for n in 1 2; do git status; done
  case a in a) git status;; esac
  [[ -f a.txt ]] && git status
  [ -f a.txt ] && cat a.txt
  (( 1 + 2 )) && git status
  cd sub && git add *
  cd sub; ls
  CI=1 git status
  env CI=1 git status
  command git status
  timeout 5 git status
  timeout -s KILL -k 1 5 git status
  nice -n 1 nohup git status
  stdbuf -oL git status
  bash -c 'git status; ls'
  sh -ec "git log 'a b'"
  bash -c 'git status' forbidden
  echo forbidden; ls
  command -v forbidden; ls`

const runningForbidden = commands`
  forbidden
  git status; forbidden
  git status && forbidden
  ! git status || forbidden
  git status | forbidden
  git status |& forbidden
  git status & forbidden
  git status&&forbidden
  git status⏎forbidden
  git status # a⏎forbidden
  git status # a \⏎forbidden
  git log a#b; forbidden
  git log \\; forbidden
  git log 'a\'; forbidden
  git log "a\\"; forbidden
  git log $'a\''; forbidden
  git log \"; forbidden \"
  "forbidden"
  for'bid'den
  \forbidden
  forb\⏎idden
  $'\x66orbidden'
  $"forbidden"
  ../bin/forbidden
  {forbidden,x}
  {,} forbidden
  ../bin/forb*
  A=1 forbidden
  >/dev/null forbidden
  git log $(forbidden)
  git log "$(forbidden)"
  git log ´forbidden´
  git log "´forbidden´"
  git log ´git log \´forbidden\´´
  git log $(git log $(forbidden))
  git log "'$(forbidden)'"
  git log $\⏎(forbidden)
  git log $(case a in a) forbidden;; esac)
  git log $(# )⏎forbidden)
  git log $((forbidden) )
  git log §{x:-$(forbidden)}
  git log "§{x:-'$(forbidden)'}"
  git log §{HOME/a/$(forbidden)}
  git log §{HOME#$(forbidden)}
  git log §{HOME:$(forbidden)}
  git log §{a[$(forbidden)]}
  git log $(( $(forbidden) + 1 ))
  git log $[ $(forbidden) + 1 ]
  git log {a,$(forbidden)}
  git log [$(forbidden)]
  git diff <(forbidden)
  git log > >(forbidden)
  git log < <(forbidden)
  git log > "/dev/null$(forbidden)"
  git apply <<< $(forbidden)
  git apply <<E⏎$(forbidden)⏎E
  git apply <<E⏎'´forbidden´'⏎E
  git apply <<E⏎a⏎E⏎forbidden
  git apply <<E; forbidden⏎a⏎E
  git apply <<-E⏎⇥E⏎forbidden
  git apply <<E⏎E\⏎⏎forbidden⏎E
  git apply <<A <<B⏎A⏎$(forbidden)⏎B
  x=$(forbidden)
  x=$(forbidden) git status
  x=(a $(forbidden))
  export x=$(forbidden)
  (forbidden)
  { forbidden; }
  { git status; } < <(forbidden)
  ! forbidden
  time forbidden
  if forbidden; then git log; fi
  if ! git log; then :; elif git log; then forbidden; fi
  while forbidden; do break; done
  for n in 1; do forbidden; done
  for n in $(forbidden); do :; done
  for ((i = 0; i < 1; i++)); do forbidden; done
  case $(forbidden) in *) ;; esac
  case a in $(forbidden)) ;; esac
  case a in a) :;& b) forbidden;; esac
  [[ -n $(forbidden) ]]
  [[ a =~ $(forbidden) ]]
  (( $(forbidden) ))
  git() { forbidden; }; git status
  function f { forbidden; }; f
  coproc forbidden; wait
  env forbidden
  env A=1 B=2 forbidden
  env -u A -- forbidden
  env -C sub forbidden
  env -S 'forbidden a'
  command forbidden
  command -- forbidden
  builtin command forbidden
  exec forbidden
  exec -a git forbidden
  timeout 5 forbidden
  timeout --signal KILL 5 forbidden
  nice forbidden
  nice -5 forbidden
  nohup forbidden
  stdbuf -o L forbidden
  setsid -w forbidden
  env nice timeout 5 env forbidden
  echo a | xargs forbidden
  echo a | xargs -n 1 -I {} forbidden {}
  echo a | xargs sh -c 'forbidden "$0"'
  find . -name a.txt -exec forbidden {} \;
  find . -exec git log {} + -execdir forbidden {} +
  sh -c forbidden
  sh -c - forbidden
  sh -c 'git status; forbidden'
  bash -euo pipefail -c forbidden
  bash +x -c -- forbidden
  bash -c "sh -c 'env forbidden'"
  bash <<< forbidden
  sh <<E⏎forbidden⏎E
  eval forbidden
  eval 'git status;' forbidden
  trap forbidden EXIT
  forbidden⏎git log )`

const hidingForbidden = commands`
  x=forbidden; $x
  x=forb; §{x}idden
  $(echo forbidden)
  ´echo forbidden´
  §{x:-forbidden}
  $x forbidden
  {f..f}orbidden
  set -- forbidden; "$@"
  x=forbidden; env $x
  x=forbidden; eval $x
  x='; forbidden'; sh -c "git status $x"
  echo forbidden | sh
  echo forbidden | bash -s
  bash <(echo forbidden)
  echo forbidden | xargs env
  echo forbidden | xargs -I {} sh -c {}
  find ../bin -name 'forb*' -exec {} \;
  env --uns A forbidden`

const evaluatingText = commands`
  x='a[$(forbidden)]'; git log $((x))
  x='a[$(forbidden)]'; (( x ))
  x='a[$(forbidden)]'; [[ $x -eq 1 ]]
  x='a[$(forbidden)]'; git log §{!x}
  x='a[$(forbidden)]'; git log §{HOME:x}
  x='a[$(forbidden)]'; git log §{b[x]}
  x='a[$(forbidden)]'; b[x]=1
  x='a[$(forbidden)]'; b=([x]=1)
  x='$(forbidden)'; git log §{x@P}
  git log $(( 'a[$(forbidden)]' ))
  [[ -v 'a[$(forbidden)]' ]]
  test -v 'a[$(forbidden)]'
  printf -v 'a[$(forbidden)]' x
  read 'a[$(forbidden)]' <<< x
  let 'a[$(forbidden)]'
  git log <(git log <<E)<<'E'⏎$(forbidden)⏎E
  git log <<E⏎§{x:-$'$(forbidden)'}⏎E
  RANDOM='a[$(forbidden)]'
  BASH_ENV='$(forbidden)' bash -c 'git status'
  hash -p ../bin/forbidden git; git status
  shopt -s expand_aliases; alias git=forbidden⏎git status`

const writing = commands`
  git status > x
  git status >x
  git status >> x
  git status >| x
  git status 2> x
  git status &> x
  git status &>> x
  git status >& x
  git status <> x
  git status 3> x
  git status {fd}> x
  git status > "a b"
  git status > ~/x
  > x git status
  > x
  (git status) > x
  if git status; then :; fi > x
  git log $(git status > x)
  cat <<E > x⏎a⏎E
  cd sub && echo a > x
  cd sub; cd ..; echo a > x
  cd none; echo a > x
  (cd sub); echo a > x
  eval 'cd sub'; echo a > x
  bash -c 'cd sub && ls > x'
  exec > x
  find . -fprint x`

describe.skipIf(!ready)('against bash', () => {
  test.each(harmless)('%j is allowed, and its words are those that the programs get', (command) => {
    const { gitOnly, allButForbidden, runs, ran, created, ranForbidden } = tryOut(command)
    expect([gitOnly, allButForbidden, ranForbidden, created]).toEqual(['allow', 'allow', false, []])
    expect(ran).not.toEqual([])
    for (const words of ran) expect(runs).toContainEqual(words)
  })

  test.each(runningForbidden)('%j runs the denied program, and is denied', (command) => {
    expect(tryOut(command)).toMatchObject({ ranForbidden: true, gitOnly: 'ask', allButForbidden: 'deny' })
  })

  test.each(hidingForbidden)('%j hides the denied program, and asks even with Bash allowed', (command) => {
    expect(tryOut(command)).toMatchObject({ ranForbidden: true, gitOnly: 'ask', allButForbidden: 'ask' })
  })

  test.each(evaluatingText)('%j turns text into code, and asks', (command) => {
    expect(tryOut(command)).toMatchObject({ ranForbidden: true, gitOnly: 'ask', effects: { canWrite: true } })
  })

  test.each(writing)('%j writes the file foreseen, and asks', (command) => {
    const { gitOnly, created, effects } = tryOut(command)
    expect([gitOnly, created.length, effects.canWrite]).toEqual(['ask', 1, true])
    expect(effects.writes).toContain(join(project, created[0]))
  })
})
