import { expect, test } from 'vitest'
import { isSecretFile } from './secret-files'

const words = (text: string) => text.trim().split(/\s+/)

test.each(
  words(`.env .ENV apps/web/.env.local /srv/app/.env.production.local .env-prod .env_test .env.bak .env~
    deploy/staging.env .envrc.local .dev.vars id_rsa keys/id_ed25519_work tls/server.key privkey.pem
    cert-key.pem example.com.key AuthKey_1A2B.p8 release.keystore store.p12 .netrc .git-credentials
    /home/ann/.ssh/work /home/ann/.aws/credentials`),
)('%s is secret', (path) => expect(isSecretFile(path)).toBe(true))

test.each(
  words(`.env.example .env.sample .env.local.example .env.template .env.dist example.env .env.d.ts env.ts
    src/env .environment .envrc .env/lib/site.py id_rsa.pub id_rsa_parser.go public.pem jwt_public_key.pem
    cacert.pem fullchain.pem ca.pem keyboard.ts monkey /home/ann/.ssh/config credentials`),
)('%s is not secret', (path) => expect(isSecretFile(path)).toBe(false))
