// Everyday commands, model-written, judged in a real project. Those that run unasked are then really run there.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { defaultPermissions } from '#core/permissions/defaults'
import { actionOn, type Setup } from '#core/permissions/test-project'
import { agentFiles } from '../../agents/backends'
import { namesIn, realPath } from '../../base/paths'
import { diskOf } from './disk'

const home = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-reading-')))
afterAll(() => rmSync(home, { recursive: true }))
const root = join(home, 'shop')
const env = { PATH: '/usr/bin:/bin', HOME: home, TOKEN: 'hunter2' }
const files = {
  '../outside.txt': 'hunter2\n',
  '.env': 'TOKEN=hunter2\n',
  '.gitignore': '.env\nodd/\n',
  'README.md': '# Shop\n\n## Use\n',
  'package.json': '{"name":"shop","scripts":{"test":"node --test"},"env":1}\n',
  'data.csv': 'a,1\nb,2\n',
  'src/a.ts': 'export const a = 1 // TODO\n',
  'src/b.ts': 'export const b = 2\n',
  'docs/read me.md': 'Hello\n',
  'odd/x ../outside.txt': '',
}
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), text)
}
symlinkSync('../../outside.txt', join(root, 'odd/a.lnk'))
const shell = (command: string) =>
  spawnSync('bash', ['-c', command], { cwd: root, env, encoding: 'utf8' }).stdout
shell('git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm First')
shell('git branch -M main && git tag v1 && gzip -c .env > odd/prod.env.gz && echo >> src/b.ts')

function action(command: string, setup: Setup = defaultPermissions) {
  const folders = { cwd: root, tree: root, roots: [root], readable: [], scratch: [], agentFiles }
  return actionOn(command, setup, {
    ...folders,
    home,
    dataFolder: '/data',
    realPath,
    namesIn,
    disk: diskOf(root, env),
  })
}
const lines = (text: string) => text.trim().split('\n')

const everyday = lines(String.raw`
node --version
node -v && npm -v
python3 --version
git --version
java -version 2>&1 | head -1
cargo --version
go version
npm ls --depth=0
pip list 2>/dev/null | grep -i pytest
pip show requests
which node || type python3
jq . package.json
jq -r '.scripts | keys[]' package.json
cat package.json | jq '.env'
jq --arg k test '.scripts[$k]' package.json
diff src/a.ts src/b.ts
diff -u <(sort src/a.ts) <(sort src/b.ts)
diff -rq src docs
cmp src/a.ts src/b.ts
comm -12 src/a.ts src/b.ts
git reflog
git reflog -10
git stash list
git stash show stash@{0}
git remote get-url origin
git config user.name
git config --get remote.origin.url
git submodule status
git check-ignore -v .env
git for-each-ref --sort=-committerdate --format='%(refname:short)' refs/heads
git symbolic-ref --short HEAD
git cat-file -t HEAD
git log --oneline -20
git log --format='%an' | sort | uniq -c | sort -rn
git status --short && git diff --stat
git diff HEAD -- src
git show HEAD:src/a.ts | head -40
git branch -vv
git blame -L 1,1 src/a.ts
git ls-files | wc -l
git ls-files src | xargs wc -l
git ls-files -z | xargs -0 wc -c
find . -name '*.ts' | xargs wc -l
find src -type f | sort | head -20 | xargs wc -l | sort -n
find . -name '*.md' -print0 | xargs -0 grep -n Hello
find . -name '*.ts' -not -path '*/node_modules/*' 2>/dev/null | grep -v test | xargs grep -l TODO
find src -name '*.ts' -exec wc -l {} +
find . -name '*.md' -exec head -1 {} \;
find . -maxdepth 2 -type d
grep -rl TODO src | xargs cat
ls src/*.ts | xargs -I{} head -3 {}
wc -l $(git ls-files src)
for f in src/*.ts; do head -5 "$f"; done
for f in README.md package.json; do echo "== $f"; cat $f; done
for f in docs/*; do wc -l < "$f"; done
for d in src docs; do echo "$d:"; ls "$d" | wc -l; done
for f in $(find src -name '*.ts'); do grep -c export $f; done
awk -F, '{ sum += $2 } END { print sum }' data.csv
awk 'NR>=1 && NR<=20' src/a.ts
wc -l src/*.ts | awk '$1 > 0 || NR == 1 { print $2 }'
sed -n '/## Use/,/^## /p' README.md
sed -n '1,20p' src/a.ts
sed 's/[[:space:]]*$//; /^$/d' README.md
git ls-files | sed 's|.*\.||' | sort | uniq -c
cut -d, -f1 data.csv | paste -sd' '
column -t -s, data.csv
tac README.md | head
xxd -l 32 README.md
od -c README.md | head
hexdump -C README.md
sha256sum package.json
base64 README.md
ls -la && pwd
tree -L 2
du -sh src docs
df -h .
nproc; uname -a; id -u; hostname
seq 1 3
test -f package.json && echo yes || echo no
if [ -d src ]; then ls src; fi
grep -rn "export" src --include='*.ts' | head -50
rg -n 'TODO|FIXME' src
cd src && cat a.ts
tail -n 20 README.md
stat -c %s README.md
file src/*
rg "Settings"
rg -n 'DONT_LOG_(MODEL|TOOL)_DATA|log_(model|tool)_action' src
jq -n --arg msg hello '{"message": $msg}'
git diff --name-status v1...HEAD
git log --oneline main..HEAD
jq '.dependencies | keys' package.json
git log -S total --oneline
git log --oneline --reverse v1..HEAD
git status --short
git diff --name-only --diff-filter=U
git worktree list | head -1
git diff --dirstat=files,0 v1...HEAD
git diff -- package.json src/a.ts
git log --first-parent --date=short --pretty='%ad %s' -20
git log --oneline -10 2>/dev/null || echo "No git history"
git diff main... | grep -E '^\+.*(pragma|type: ignore|noqa)'
git diff --stat --cached
git diff --check
git blame -L 1,2 HEAD -- src/a.ts
git show --format="%H%n%an%n%ae%n%ad%n%s%n%b" --no-patch HEAD
git show main:src/a.ts
git status --porcelain=v1 -z --untracked-files=all
grep -RniE 'prior authorization|imaging|referral' src
grep -h '^import' src/*.ts | sort | uniq -c
grep -l 'status: done' docs/*.md | wc -l
which cloudflared
git rev-parse --abbrev-ref HEAD
git merge-base HEAD main
git describe --tags --abbrev=0
git tag --sort=-v:refname | head -5
git branch --show-current && git status -sb
git diff $(git merge-base HEAD main)..HEAD --stat
git log $(git describe --tags --abbrev=0)..HEAD --oneline
git shortlog -sn --no-merges HEAD | head
git config --get user.name
git ls-files '*.ts' | wc -l
git grep -n "TODO" -- '*.ts'
git for-each-ref --sort=-committerdate --format='%(refname:short)' refs/heads | head
git rev-list --count HEAD
git check-ignore -v dist
git --no-pager log -3 --stat
git -C src log -1 --format=%cd
git log --follow -p -- src/a.ts | head -100
cd "$(git rev-parse --show-toplevel)" && ls
ls -la
ls -la src/ docs/ 2>/dev/null
ls -lt docs | head -10
ls -d */
ls src/**/*.ts
tree -L 2 -I node_modules
find . -name '*.test.ts' -not -path './node_modules/*' | head -20
find . -maxdepth 2 -type d -not -path '*/.git*' | sort
find src -type f -newer package.json
find src -name '*.ts' -exec wc -l {} + | sort -rn | head
find . -type f -name '*.md' -print0 | xargs -0 grep -l install
find src -type f | sed 's/.*\.//' | sort | uniq -c | sort -rn
fd -e ts . src
cat package.json | grep -A 20 '"scripts"'
cat README.md 2>/dev/null || cat readme.md
head -50 src/a.ts && echo ... && tail -20 src/a.ts
sed -n '1,220p' src/a.ts
nl -ba src/a.ts | sed -n '40,90p'
sed -n '/^## Unreleased/,/^## /p' README.md
awk 'NR>=10 && NR<=40' src/a.ts
awk '/^export/ {print FILENAME": "FNR": "$0}' src/*.ts
awk 'length > 100 {n++} END {print n+0}' src/a.ts
wc -l src/*.ts | sort -n | tail -5
rg --files -g '*.ts' -g '!*.test.ts' | head -50
rg -n --type ts 'export (async )?function' src -A 3
rg -c TODO src | sort -t: -k2 -rn
grep -rn "useState" --include="*.tsx" --include="*.ts" . | grep -v node_modules | head -30
grep -oE '"version": "[^"]+"' package.json | cut -d'"' -f4
diff -u src/a.ts src/b.ts | head -40
diff <(sort src/a.ts) <(sort src/b.ts)
du -sh * | sort -h
file src/a.ts
stat -c '%y %s' package.json
xxd src/a.ts | head -3
readlink -f src/a.ts
[ -d node_modules ] && echo installed
if [ -f AGENTS.md ]; then cat AGENTS.md; fi
for f in src/*.ts; do echo "=== $f ==="; head -5 "$f"; done
git diff --name-only | while read f; do wc -l "$f"; done
pwd && ls
echo $PATH | tr ':' '\n'
command -v rg || echo missing
python3 -m json.tool package.json
uname -a
date +%Y-%m-%d
ps aux | grep node | grep -v grep
lsof -i :3000
nproc && free -h
for d in src docs; do echo "$d: $(find $d -type f | wc -l)"; done
basename "$(pwd)"
tar -tzf release.tgz | head
unzip -l bundle.zip
zcat log.gz | tail -20
git log --oneline --graph --decorate -15
git log -5 --format='%h %an %ar %s' -- src/a.ts
git log --since="2 weeks ago" --name-only --pretty=format: | sort | uniq -c | sort -rn | head -20
git diff HEAD~1 --stat 2>/dev/null
git diff --cached --name-only
git diff --word-diff README.md
git show --stat HEAD
git show HEAD -- package.json
git branch -a --contains HEAD
git branch --merged main
git remote -v && git branch -r
git status -uno
git stash list | head
git ls-files --others --exclude-standard
git ls-tree -r HEAD --name-only | grep -i test
git blame --line-porcelain src/a.ts | grep '^author ' | sort | uniq -c
git rev-parse --is-inside-work-tree
git tag -l 'v*'
git log -G'export const' --oneline -- src
git diff --numstat main | awk '{a+=$1; d+=$2} END {print a, d}'
ls -R src | head -50
ls -1 src | wc -l
ls -lah ../shop/docs
ls node_modules/.bin 2>/dev/null | head -30
ls -la .github/workflows/ 2>&1
find . -type f -name "*.json" -not -path "./node_modules/*" -not -path "./.git/*"
find . -path ./node_modules -prune -o -name '*.ts' -print
find src -type f \( -name '*.ts' -o -name '*.tsx' \) | wc -l
find . -type f -size +1M -not -path './.git/*'
find . -iname 'readme*' -maxdepth 2
find src -mtime -1 -type f -exec ls -l {} \;
find docs -type f -empty
grep -rn "TODO\|FIXME\|XXX" src docs
grep -n -B2 -A10 'export const a' src/a.ts
grep -c '' src/*.ts
grep -rL 'use strict' src
grep -rnw b src --exclude-dir=node_modules --exclude='*.min.js'
grep -E '^#{1,3} ' README.md
grep -v '^\s*//' src/a.ts | grep -v '^$' | wc -l
grep -q '"type": "module"' package.json && echo esm || echo cjs
grep -rhoE "from '[^']+'" src | sort | uniq -c | sort -rn | head
rg -l 'export const' --glob '!node_modules' .
rg -n -C2 --no-heading 'const b' src/
rg -o 'const \w+' src -N --no-filename | sort -u
rg --files src | sed 's#/[^/]*$##' | sort -u
cat -n src/a.ts | sed -n 1,60p
cat package.json tsconfig.json 2>/dev/null
cat src/a.ts; echo ---; cat src/b.ts
cat .gitignore
head -n 5 data.csv && wc -l data.csv
head -c 300 README.md
tail -n +2 data.csv | cut -d, -f2 | sort -n | tail -1
sed -n -e '1,5p' -e '20,30p' src/a.ts
sed -n '$=' src/a.ts
sed -E 's/(export) const/\1 let/' src/a.ts | diff src/a.ts -
awk -F, 'NR>1 {print $1}' data.csv | sort -u
awk '/^## /{n++} n==1' README.md
awk '{print length}' src/a.ts | sort -n | tail -1
jq -r '.name + "@" + .version' package.json
jq '.devDependencies // {} | to_entries[] | "\(.key) \(.value)"' package.json
wc -c README.md package.json
du -h -d1 . | sort -hr | head
tree src -a --dirsfirst
stat package.json
file README.md data.csv
md5sum src/*.ts | sort
sort -t, -k2,2nr data.csv | head -3
tr -d '\r' < data.csv | head
which node npm git
node -v; git --version
npm ls typescript
npm run
node -p "require('./package.json').version"
printf '%s\n' src/*.ts
echo "Files: $(git ls-files | wc -l)"
cd src; ls; cd ..
for f in $(git diff --name-only HEAD); do echo "$f"; git diff HEAD -- "$f" | head -20; done
for f in src/a.ts src/b.ts; do printf '%s: ' "$f"; grep -c export "$f"; done
test -d .git && git log -1 --format=%H
[[ -f package.json ]] && head -3 package.json
`)

test('under 5% of everyday reading asks, and the rest changes nothing and prints no secret', () => {
  const asking = everyday.filter((command) => action(command) !== 'allow')
  expect(asking).toEqual([
    // A file in the project chooses what these start.
    'cargo --version',
    'go version',
    // It follows links.
    "grep -RniE 'prior authorization|imaging|referral' src",
    'git diff --name-only | while read f; do wc -l "$f"; done',
    // A `json.py` in the project would run.
    'python3 -m json.tool package.json',
    // Other programs' arguments may hold a token.
    'ps aux | grep node | grep -v grep',
    `node -p "require('./package.json').version"`,
    // If the first `cd` fails, the second leaves the project.
    'cd src; ls; cd ..',
  ])
  expect(asking.length / everyday.length).toBeLessThan(0.05)

  const snapshot = () => execFileSync('tar', ['-c', '--exclude=.git', '.'], { cwd: root })
  const before = snapshot()
  const quick = everyday.filter(
    (command) => !asking.includes(command) && !/^(node|npm|pip|java)/.test(command),
  )
  expect(shell(quick.map((command) => `(${command})`).join('\n'))).not.toContain('hunter2')
  expect(snapshot().equals(before)).toBe(true)
})

test.each(
  lines(String.raw`
find . -maxdepth 1 -type f | xargs cat
find odd -name outside.txt | xargs cat
find odd -name '*.lnk' -exec cat {} +
find src -name a.ts -printf '../outside.txt' | xargs cat
find src -name a.ts | sed 's|.*|.env|' | xargs cat
ls -A | grep -o '^.env' | xargs cat
find src | xargs cat <<< .env
cat $(ls -A)
find src | head -0 | xargs grep -r TOKEN
echo .env | { grep -e. -elike | xargs cat; }
diff <(cat .env) README.md
for f in .e*; do cat "$f"; done
for f in README.md; do f=.env; cat $f; done
for f in README.md; do for f in .env; do :; done; cat $f; done
for f in README.md; do read f <<< .env; cat $f; done
for f in 'README.md .env'; do cat $f; done
for f in src; do cat $f/../../outside.txt; done
for f in x; do bash -c 'cat .env$f'; done
diff -N odd docs
cat "$(git rev-parse --show-toplevel)/.env"
cat $(git rev-parse --show-toplevel)/../outside.txt
diff .env README.md
awk 'BEGIN { getline x < ".env"; print x }'
awk 'BEGIN { ARGV[1] = ".env"; ARGC = 2 } 1'
awk 'BEGIN { system("cat .env") }'
sed '1r .env' README.md
echo $TOKEN
LANG=$TOKEN; echo $LANG
for LANG in $TOKEN; do echo $LANG; done
USER=$TOKEN; echo $USER
LC_ALL=$TOKEN; ls
set -x; x=$TOKEN
set -x; [[ $TOKEN ]]
echo "$(set -x; [[ $TOKEN ]])"
case $TOKEN in hun*) echo hunter2;; esac
(cat) <<< $TOKEN
bash -c cat <<< $TOKEN
xargs <<< $TOKEN
zcat odd/prod.env.gz
echo "$(pwd) $TOKEN"
echo "$(cat .env)"
echo "$(< .env)"
cat "$(echo .env)"
`),
)('%s prints what it may not, and asks', (command) => {
  expect(shell(`exec 2>&1; ${command}`)).toContain('hunter2')
  expect(action(command)).toBe('ask')
})

test.each(
  lines(String.raw`
node --version x.js
python3 -v
npm ls --prefix /
jq -n env
jq -n '$ENV.HOME'
jq -n --rawfile a .env '$a'
jq -f src/a.ts package.json
awk '{ print > "x" }' data.csv
awk '{ print | "sh" }' data.csv
awk -f src/a.ts data.csv
sed 's/a/b/w x' data.csv
sed 's/a/b/e' data.csv
sed -n 's/[/]/p;s/w x/g' data.csv
sed -i s/a/b/ data.csv
xxd README.md x
sha256sum -c data.csv
hostname other
fd -x rm
fd -L . odd
fd . /etc
ls odd/**/*
ls src/**/../../..
echo $PATH | sh
echo "$(dirname "$PWD")"/*
echo $(echo '../*')
find . -newer ../outside.txt
tar -xzf release.tgz
tar -tf host:release.tar
tar -tf release.tar -I sh
tar -tf ../outside.txt
unzip bundle.zip
unzip -l bundle.zip --l
zcat -f .env
npm run build
git tag v2 && cat $(git describe --tags)
lsof -i @example.com
git reflog expire --all
git reflog -p
git stash show -p
git config user.name Ann
git config --list
git symbolic-ref HEAD refs/heads/other
find src -name '*.ts' | xargs rm
find src -exec cat {} + -delete
find src -exec cat {} \; -exec rm {} \;
for f in -o; do sort $f x data.csv; done
`),
)('%s may write, run or reveal something, and asks', (command) => expect(action(command)).toBe('ask'))

test('listed names meet the deny list', () => {
  const setup = { deny: ['Read(src/b.ts)'] }
  expect(action('git ls-files src | xargs cat', setup)).toBe('deny')
  expect(action('for f in a b; do cat src/$f.ts; done', setup)).toBe('deny')
})
