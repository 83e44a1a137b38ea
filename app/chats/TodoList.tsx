import Circle from 'virtual:icons/circle'
import CircleCheck from 'virtual:icons/circle-check'
import CircleDot from 'virtual:icons/circle-dot'
import { Index, Show } from 'solid-js'
import { Dynamic } from 'solid-js/web'
import type { Todo } from '#core/chat/reply/events'
import { Disclosure } from '../ui/Disclosure'

const marks = {
  pending: { icon: Circle, name: 'To do' },
  in_progress: { icon: CircleDot, name: 'In progress' },
  completed: { icon: CircleCheck, name: 'Done' },
}

export function TodoList(props: { todos: Todo[] }) {
  const done = () => props.todos.filter(({ status }) => status === 'completed').length
  const current = () => props.todos.find(({ status }) => status === 'in_progress')
  return (
    <Show when={props.todos.length > 0}>
      <Disclosure
        class="todos"
        summary={
          <>
            <strong>
              To-do {done()}/{props.todos.length}
            </strong>
            <span class="grow truncate muted">{current()?.text}</span>
          </>
        }
      >
        <ul>
          <Index each={props.todos}>
            {(todo) => (
              <li class="row" data-status={todo().status}>
                <Dynamic
                  component={marks[todo().status].icon}
                  role="img"
                  aria-label={marks[todo().status].name}
                />
                {todo().text}
              </li>
            )}
          </Index>
        </ul>
      </Disclosure>
    </Show>
  )
}
