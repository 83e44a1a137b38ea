import './commands.css'
import { createMemo, createSignal, type JSX } from 'solid-js'
import { createStore } from 'solid-js/store'
import { VList } from 'virtua/solid'
import { figure } from '#core/text/numbers'
import { Button } from '../../ui/Button'
import { Form } from '../../ui/Form'
import { focusSoon } from '../../ui/keep-focus'

interface PickSeveralProps {
  options: { argument: string; label: string; note?: string }[]
  /** All are ticked at first, and the filter narrows what is chosen. Otherwise a tick outlasts the filter. */
  startsTicked?: boolean
  verb: string
  onSubmit: (chosen: string[]) => Promise<void>
  /** Above the buttons. */
  children?: JSX.Element
}

const rowHeight = 30

/** Rows to filter and tick. */
export function PickSeveral(props: PickSeveralProps) {
  const [typed, setTyped] = createSignal('')
  const [ticks, setTicks] = createStore<Record<string, boolean>>({})
  const matching = createMemo(() =>
    props.options.filter(({ label, note = '' }) =>
      `${label} ${note}`.toLowerCase().includes(typed().toLowerCase()),
    ),
  )
  const isTicked = ({ argument }: { argument: string }) => ticks[argument] ?? !!props.startsTicked
  const chosen = createMemo(() => (props.startsTicked ? matching() : props.options).filter(isTicked))
  const isAll = () => matching().every(isTicked)
  const tickAll = (ticked: boolean) =>
    setTicks(Object.fromEntries(matching().map(({ argument }) => [argument, ticked])))

  return (
    <Form onSubmit={() => props.onSubmit(chosen().map(({ argument }) => argument))}>
      <input
        ref={focusSoon}
        aria-label="Filter"
        placeholder="Filter…"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <VList
        data={matching()}
        itemSize={rowHeight}
        style={{ height: `${Math.min(props.options.length, 10) * rowHeight}px` }}
      >
        {(option) => (
          <label class="pick-row row" title={option.label} style={{ height: `${rowHeight}px` }}>
            <input
              type="checkbox"
              checked={isTicked(option)}
              onChange={(event) => setTicks(option.argument, event.currentTarget.checked)}
            />
            <span class="grow truncate">{option.label}</span>
            <span class="muted small">{option.note}</span>
          </label>
        )}
      </VList>
      {props.children}
      <div class="row">
        <Button variant="quiet" onClick={() => tickAll(!isAll())}>
          {isAll() ? 'Select none' : 'Select all'}
        </Button>
        <span class="grow" />
        <Button type="submit" variant="primary" disabled={chosen().length === 0}>
          {props.verb} {chosen().length > 0 && figure(chosen().length)}
        </Button>
      </div>
    </Form>
  )
}
