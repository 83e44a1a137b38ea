// Which files hold secrets. Only the name is looked at, so that it can be told before a file is opened.
import { folded, segmentsOf } from './paths'
import { alternativesOf } from './wildcard'

/** `.env`, `.env.local`, `.env-prod`, `staging.env`, direnv's private files, Wrangler's `.dev.vars`. */
const environmentFile = /^\.env([._~-].*)?$|.\.env(\.(local|bak|old))?$|^\.envrc\..|^\.dev\.vars(\..+)?$/
const privateKey = /^id_(rsa|dsa|ecdsa|ed25519)|.\.(key|pem|p8|p12|pfx|ppk|jks|keystore)$/
const passwordFile = /^(\.netrc|\.pgpass|\.pypirc|\.git-credentials)$/

/** A copy that is meant to be shared, such as `.env.example`, or the code that reads the real one. */
const sample = /(^|[._-])(examples?|samples?|template|tmpl|tpl|dist|defaults?|schema)([._-]|$)/
const sourceCode = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/
/** The public half of a key pair, or a certificate. */
const publicKey = /\.pub$|(^|[._-])pub(lic)?_?(key)?[._-]/
const certificate = /^(?!.*(key|priv)).*(cert|chain|bundle|(^|[._-])(ca|crt|csr)[._-]).*pem$/

/**
 * Whether a file holds secrets: `.env` and its variants, private keys, and stores of passwords.
 * The path may be absolute or relative, and in any letter case.
 */
export function isSecretFile(path: string): boolean {
  const [name = '', folder] = segmentsOf(folded(path).replace(/\.gz$/, '')).reverse()
  if (folder === '.aws' && name === 'credentials') return true
  if (folder === '.ssh') return !/^(config|known_hosts|authorized_keys)|\.pub$/.test(name)
  if (sourceCode.test(name)) return false
  if (environmentFile.test(name)) return !sample.test(name)
  if (privateKey.test(name)) return !publicKey.test(name) && !certificate.test(name)
  return passwordFile.test(name)
}

/** Whether a path pattern is about secret files by its own words, as `.env*`, `*.pem` and `~/.ssh/*` are. */
export const namesSecretFile = (pattern: string) =>
  (alternativesOf(pattern) ?? []).some((each) =>
    ['', 'x'].some((filler) => isSecretFile(each.replace(/\*+/g, filler))),
  )
