import { useNavigate } from '@solidjs/router'
import { untrack } from 'solid-js'
import { useServices } from '../services'
import { Picker } from '../ui/Picker'
import { keyLabel } from '../ui/shortcuts'
import { chooseTheme, themes } from '../ui/theme'
import { toast } from '../ui/toast'
import { paletteChoices } from '../ui/palette'
import { screens } from './screens'

export function CommandPalette(props: { onClose: () => void }) {
  const { projects, chats } = useServices()
  const navigate = useNavigate()

  // An installed window has no address bar.
  async function copyLink(): Promise<void> {
    await navigator.clipboard.writeText(location.href)
    toast('Link copied')
  }

  const choices = untrack(() => [
    ...paletteChoices(),
    ...screens.map(({ name, path, keys: [key = ''] }) => ({
      label: `Go to ${name}`,
      keys: keyLabel({ key, mod: true }),
      choose: () => navigate(path),
    })),
    { label: 'Copy a link to this page', choose: copyLink },
    ...themes.map((theme) => ({ label: `Use the ${theme} theme`, choose: () => chooseTheme(theme) })),
    ...projects.all.map(({ id, name, path }) => ({
      label: `Switch to ${name}`,
      detail: path,
      choose: () => projects.open(id),
    })),
    ...chats
      .all()
      .sort((a, b) => b.updatedAt - a.updatedAt)
      .map((chat) => ({
        label: chats.nameOf(chat),
        detail: `Chat in ${projects.byId(chat.projectId)?.name ?? 'a removed project'}`,
        choose: () => navigate(`/chats/${chat.id}`),
      })),
  ])

  return <Picker label="Run a command" choices={choices} onClose={props.onClose} />
}
