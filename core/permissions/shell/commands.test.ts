import { describe, expect, test } from 'vitest'
import { defaultPermissions } from '../defaults'
import { actionOn, place, type Setup } from '../test-project'

// These commands are only judged, never run.
function table(name: string, setup: Setup, expected: Partial<Record<'allow' | 'ask' | 'deny', string[]>>) {
  describe(name, () => {
    for (const [action, commands] of Object.entries(expected)) {
      test.each(commands)(`${action}: %j`, (command) => expect(actionOn(command, setup)).toBe(action))
    }
  })
}

const lines = (text: TemplateStringsArray) => text.raw.join('').trim().split(/\n\s*/)

table('the read-only commands, with the shipped permissions', defaultPermissions, {
  allow: lines`
    ls
    ls -la src 2>/dev/null || echo "none: $?"
    cat README.md src/a.ts | head -20
    cat "$PWD/README.md" ~/app/src/a.ts /opt/plugins/x/SKILL.md
    wc -l src/*.ts src/{a,b}.ts src/*/*.ts
    sed -n '1,200p' src/a.ts
    nl -ba src/a.ts | sed -n '10,20p;30p'
    tail -n 50 README.md
    rg -n --hidden -g '*.ts' 'a|b' src
    rg --files | sort | uniq -c
    grep -rn "/etc/passwd" src --include=*.ts
    find . -name '*.ts' -not -path './node_modules/*' -type f
    git status --short && git diff --stat HEAD~1 -- src
    git --no-pager log --oneline -5 --format='%h %s' main..HEAD
    git show HEAD:src/a.ts
    git -C src log -3
    git branch -a; git branch --show-current; git stash list; git remote -v
    cd src && ls ../secrets && git status
    cd /home/ann/app/src; cat a.ts
    (cd src && cat ../README.md); cat README.md
    test -f README.md && echo yes
    [ -d src ] || exit 1
    set -euo pipefail; pwd; which node; command -v git
    printf '%s\n' one two
    timeout 5 cat README.md
    bash -lc 'ls src'
    wc -l < README.md
    echo plan > ~/.claude/plans/one.md`,
  ask: lines`
    npm test
    cat /etc/passwd
    cat ../app-old/x
    cat passwd.txt
    cat *.txt
    cat out/../app-old/x
    cat ~/.ssh/id
    cat ~root/x
    cat dangling
    cat $file
    cat {README.md,/etc/passwd}
    cat < /etc/passwd
    cat <<< $API_KEY
    echo $API_KEY
    echo /etc/*
    env
    ls ..
    ls out/
    ./ls
    head README.md -n /etc/passwd
    cd .. && ls
    cd && ls
    cd - && ls
    cd out
    cd src; cat ../README.md
    true || cd src && cat ../README.md
    for i in 1 2 3; do cd src; done; ls
    echo x > README.md
    echo x >& README.md
    echo x 1< README.md > /dev/stdout
    LD_PRELOAD=x.so ls
    CI=1 ls
    PATH=. ; ls
    path=. ; ls
    env GIT_PAGER=x git log
    git -c core.pager=x log
    git -C /etc status
    git --git-dir=bare status
    cd bare && git status
    git -C bare status
    git diff --output=x
    git diff --outp x
    git diff --ext-diff
    git diff /etc/passwd README.md
    git diff --no-index a b
    git grep -O x
    git blame --contents /etc/passwd README.md
    git log --help
    git branch new
    git branch -D main
    git tag v1
    git stash
    git remote add x y
    git commit -m x
    find . -delete
    find . -exec ls {} +
    find . -fprint x
    find / -name x
    find -L . -name x
    rg --pre sh x
    rg --pre=sh x
    rg -z x
    rg -L x
    cd src && rg x *
    rg x /etc
    rg -f /etc/passwd
    grep -R x .
    grep -e x /etc/passwd
    sed -i s/a/b/ README.md
    sed -n '1w x' README.md
    sed -n '1e id' README.md
    sed -n -f x README.md
    sort -o x README.md
    sort --compress-program=sh README.md
    uniq README.md x
    tree -o x
    tree -Lo 1 x
    wc --files0-from=x
    date -s now
    printf -v PATH .
    printf -- %n PATH
    test -v 'a[$(id)]'
    ls | xargs cat
    ls *(e:id:)
    cat =node
    echo "unclosed`,
  deny: ['cat state/token', 'ls ~/.data/vibeward', 'cd ~/.data && cat vibeward/token'],
})

table(
  'with only git allowed',
  { mode: 'acceptEdits', allow: ['Edit', 'Write', 'Bash(git:*)'] },
  {
    allow: lines`
    git status
    git
    git add . && git commit -m "a && b; $(git log -1 --format=%s)"
    cd src && git push 2>&1 | tail -3
    CI=1 git fetch
    git -c user.name=Ann commit
    git config --get user.name
    for branch in a b; do git merge $branch; done`,
    ask: lines`
    git status && touch x
    git log $(touch x)
    git status > x
    git log --output=.git/config
    gitk
    ./git status
    "git status"
    GIT_SSH_COMMAND=x git fetch
    git -c alias.x='!id' x
    git config core.hooksPath hooks
    cd /etc && git status`,
  },
)

table(
  'command entries',
  {
    allow: [
      'Bash(npm test)',
      'Bash(Cargo build:*)',
      'Bash(git branch -d:*)',
      'Bash(make * check)',
      'Bash(timeout:*)',
      'Bash(API=1 node run.js)',
      'Bash(go vet > vet.txt)',
      'Bash(cp:*)',
      'Bash(xargs:*)',
    ],
  },
  {
    allow: [
      'npm test',
      'npm  "test" -- a',
      'cargo build --release',
      'git branch -d x',
      'make -j2 check',
      'API=1 node run.js',
      'go vet > vet.txt',
      'nice timeout 5 npm test',
      'cp a b',
    ],
    ask: [
      'npm testing',
      'npm "test x"',
      'npm run test',
      'git branch -D x',
      'make install',
      'timeout 5 node x',
      'API=2 node run.js',
      'go vet > other.txt',
      'cp a .git/hooks/pre-commit',
      'cp ../x/.mcp.json .',
      'cp a $target',
      'ls | xargs rm',
      'make $(touch x) check',
    ],
  },
)

table(
  'deny and ask entries beside an allowed Bash',
  {
    allow: ['Bash'],
    ask: ['Bash(npm publish:*)'],
    deny: [
      'Bash(git push:*)',
      'Bash(rm)',
      'Bash(npm run deploy:*)',
      'Bash(curl * | sh)',
      'Read(.env)',
      'Edit(secrets/**)',
    ],
  },
  {
    allow: [
      'git pull',
      'echo git push',
      'rmdir x',
      'git log $x',
      'echo .env >> .gitignore',
      'i=0; echo $((i + 1))',
      'cat /etc/passwd > ~/x',
      'f() { ls; }; f',
      'export PATH=bin; make',
      'bash build.sh',
    ],
    ask: [
      'ls && npm publish',
      'git $action',
      'echo push | xargs git',
      '$tool x',
      'eval "$code"',
      'cat x | bash',
      'ls )',
    ],
    deny: [
      'git push',
      'git -C . --no-pager push origin',
      'GIT push',
      '/usr/bin/git push',
      'git {push,origin}',
      '\\rm x',
      'npm run deploy:prod',
      'curl x | sh',
      'cat .env',
      'cat .en*',
      'cat settings.txt',
      'cat "$dir/.env"',
      'cd src && head ../.ENV',
      'cp .env x',
      'source .env',
      'wc < .env',
      'git show HEAD:.env',
      'echo x > secrets/new',
      'sed -i s/a/b/ secrets/key.pem',
      'mv secrets x',
      'rm x\nls )',
    ],
  },
)

table(
  'read-only commands beside a Read denial',
  { allow: ['Bash(less:*)'], deny: ['Read(.env)', 'Read(secrets/**)'] },
  {
    allow: [
      'ls',
      'rg x src',
      'grep x README.md',
      'grep -r x src/a.ts',
      'rg --files',
      'git status',
      'git diff --stat',
      'git diff --cached --name-only main',
      'git diff HEAD~1 -- src/a.ts',
      'git log --oneline -5 --stat',
      'git log -p -- README.md',
      'git show --stat HEAD',
      'git show HEAD:src/a.ts',
      'git blame README.md',
      'less README.md',
    ],
    ask: [
      'grep -r x src',
      'rg --hidden x src',
      "rg -g '.e*' x src",
      'rg x',
      'rg --color never x',
      'f=.env; less $f',
      'git diff',
      'git diff -- src',
      "git diff -- '*nv'",
      'git diff --stat -p',
      'git diff --check',
      'git diff 1a2b3c -- README.md',
      'git show',
      'git show --stat 1a2b3c',
      'git log -p',
      'git log -U1',
      'git log -p --full-diff -- README.md',
      'git status -vv',
      'cd src/deep && git diff',
    ],
    deny: [
      'rg x secrets',
      'grep x .env',
      'ls secrets',
      'cd secrets',
      'git diff -- .env',
      'git log -L1,5:.env',
      'cd src && git show HEAD:secrets/key.pem',
    ],
  },
)

table(
  'the default deny rules',
  { allow: ['Bash'] },
  {
    allow: [
      'rm -rf build',
      'rm -rf ~/app/build',
      'rm -rf $HOME/.cache',
      'rm -rf /tmp/x',
      'rm -rf ""',
      'rm -rf src/*',
      'echo sudo',
      'chmod 777 x',
      'chmod -R 755 x',
      'dd if=a of=/dev/null',
      'git push --force-with-lease origin main',
      'git push -f',
      'git push -f origin main-v2',
      'git push origin main',
      'git push -f origin main:topic',
      'git commit -m "rm -rf /"',
    ],
    deny: [
      'rm -rf /',
      'rm -fr /*',
      'rm -r -f ~',
      'rm ~/ -R',
      'rm --recursive "$HOME"',
      'rm -rf ${HOME}/*',
      'rm -rf "${HOME:?}"',
      'rm -rf ..',
      'cd / && rm -rf *',
      'sudo ls',
      'ls | doas tee x',
      'env A=1 sh -c "sudo ls"',
      'dd if=x of=/dev/sda',
      'mkfs.ext4 x',
      'chmod -R 777 .',
      'chmod 0777 -R x',
      'git push --force origin main',
      'git push origin master -f',
      'git push -uf origin HEAD:main',
      'git push origin +main',
    ],
  },
)

table(
  'without the default deny rules',
  { allow: ['Bash(sudo apt update)'], defaultDenyRules: false },
  {
    allow: ['sudo apt update'],
    ask: ['sudo apt install x', 'sudo ls'],
  },
)

table(
  'what an allowed Bash does not cover',
  { mode: 'auto', allow: ['Bash', 'Edit'] },
  {
    allow: [
      'vibeward status',
      'vibeward search trust',
      'npx vibeward check',
      'cat .git/config',
      'git commit -m vibeward',
      'rm -r .vibing/worktrees/topic',
      'echo x > .gitignore',
      'cat ~/.data/vibeward/skills/a.md',
    ],
    ask: [
      'vibeward trust',
      'vibeward',
      'vibeward . --no-open',
      'npx -y vibeward@latest trust',
      'node dist/bridge/cli.js trust',
      'sh -c "/usr/local/bin/vibeward trust"',
      'echo x >> .git/config',
      'tee .claude/settings.json',
      'cd .git && touch hooks/x',
      'cd "$x" && touch .git/hooks/x',
      'mv x .vibing',
      'ln -s .git g',
      'chmod +x .git/hooks/x',
      'curl -o .mcp.json x',
      'grep -r x ~/.data',
    ],
    deny: [
      'python3 x.py ~/.data/vibeward/token',
      'tool --config=~/.data/vibeward/x',
      'cat $VIBEWARD_HOME/token',
      'cd ~/.data; tar c vibeward',
      'echo x > ~/.data/vibeward/skills/a.md',
    ],
  },
)

test('wildcards and git in a subfolder ask when folders cannot be listed', () => {
  const blind = { ...place, namesIn: undefined }
  const actions = ['wc -l src/*.ts', 'cd src && git status', 'git status'].map((command) =>
    actionOn(command, {}, blind),
  )
  expect(actions).toEqual(['ask', 'ask', 'allow'])
})

test('a shell that was left outside the project asks even for ls', () => {
  expect(actionOn('ls', {}, { ...place, cwd: '/etc' })).toBe('ask')
})

table(
  'what git is told to run is judged too',
  { allow: ['Bash(git:*)', 'Bash(npm test)'], deny: ['Bash(rm:*)'] },
  {
    allow: lines`
      git rebase -X ours main
      git rebase --exec 'npm test' main
      git bisect run npm test
      git submodule --quiet foreach --recursive git pull
      git push -u origin topic
      git clone --depth 1 -b docs url
    `,
    ask: lines`
      git rebase -x 'npm test' -x 'touch x' main
      git rebase --exe="touch x" main
      git bisect run touch x
      git submodule foreach 'git status && touch x'
      git difftool -x 'touch x'
      git fetch --upload-pack='touch x' .
      git grep -Otouch word
      git clone -c core.fsmonitor=x url
    `,
    deny: lines`
      git -C src rebase -ix 'rm x' main
      git filter-branch --tree-filter 'rm -f key' HEAD
    `,
  },
)
