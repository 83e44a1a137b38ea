import type { CliInFolder } from '../backend'
import { AppServer, unattended } from './app-server'

/** `codex login status` knows nothing of providers that need no login, so the server is asked. */
export async function checkLogin(place: CliInFolder): Promise<string | undefined> {
  const server = new AppServer(place, [], unattended)
  try {
    return (await server.initialize()).payer
  } finally {
    await server.end()
  }
}
