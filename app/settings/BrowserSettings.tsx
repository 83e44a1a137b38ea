import { For, Show } from 'solid-js'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { Card } from '../ui/Card'
import { Field } from '../ui/Field'
import { Select } from '../ui/Select'
import { chooseTheme, chosenTheme, themes } from '../ui/theme'
import { dateAndTime } from '../ui/time'

export function BrowserSettings() {
  const { link } = useServices()
  const pairings = link.query('pairings.list', () => ({}))
  const revoke = (id: string) => link.call('pairings.revoke', { id }).then(pairings.refetch)

  return (
    <>
      <Card title="Appearance">
        <Field label="Theme">
          <Select label="Theme" options={themes} value={chosenTheme()} onChange={chooseTheme} />
        </Field>
      </Card>
      <Show when={link.online()}>
        <Card title="Paired browsers">
          <p class="muted">
            A revoked browser drops its copies of your chats when it next reaches the bridge. Its copy of the
            spec map, with phases and tickets, and its unsent drafts remain until its site data is cleared.
          </p>
          <For each={pairings.value()}>
            {(pairing) => (
              <div class="row">
                <div class="grow">
                  <p class="row wrap">
                    {pairing.label}
                    <Show when={pairing.current}>
                      <Badge tone="accent">This one</Badge>
                    </Show>
                  </p>
                  <p class="muted small">Paired {dateAndTime(pairing.pairedAt)}</p>
                </div>
                <Button variant="danger" onClick={() => revoke(pairing.id)}>
                  Revoke
                </Button>
              </div>
            )}
          </For>
        </Card>
      </Show>
    </>
  )
}
