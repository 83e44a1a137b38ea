// A click or a key acts only on what the person has had time to see. After one approval the next takes its place,
// and after one deletion the next row does: the rest of a double click, or a key held down, must not reach those.

/** A control with `data-repeats` is meant to be pressed many times in a row, as Undo is. */
const controls = 'button:not([data-repeats], [role=switch]), [role=option]'
/** As long as systems allow between the clicks of a double click. */
const holdMs = 500
/** A pointer that has gone further than this many pixels was aimed anew. */
const tremor = 8

let pointer = { x: NaN, y: NaN }
let hold: { control: Element; x: number; y: number; timer: number } | undefined
/** The control that was disabled last. Enabling it fires `pointerover` again, which must not disable it anew. */
let seen: Element | undefined
let firstPressWasOnControl = false
let isStrayPress = false

export function ignoreStrayInput(): void {
  window.addEventListener('pointerover', onPointerOver, true)
  window.addEventListener('pointermove', onPointerMove, true)
  window.addEventListener('mousedown', onMouseDown, true)
  window.addEventListener('click', onClick, true)
  window.addEventListener('dblclick', (event) => isStrayPress && swallow(event), true)
  window.addEventListener('keydown', onKeyDown, true)
}

/** For buttons that stay where they are while what they act on is replaced. */
export function subjectChanged(within: Element | undefined): void {
  const control = within?.querySelector(`:is(${controls}):hover`)
  if (control) holdBack(control)
}

function onPointerOver(event: PointerEvent): void {
  const control = controlOf(event)
  if (control === seen || (hold && !control)) return
  seen = undefined
  // `pointerover` comes before `pointermove`. So an unchanged position means that the page moved, not the pointer.
  const isStill = event.clientX === pointer.x && event.clientY === pointer.y
  if (control && isStill && event.pointerType !== 'touch') holdBack(control)
}

function onPointerMove({ clientX: x, clientY: y }: PointerEvent): void {
  pointer = { x, y }
  if (hold && Math.hypot(x - hold.x, y - hold.y) > tremor) release()
}

function onMouseDown(event: MouseEvent): void {
  const isOnControl = controlOf(event) !== undefined
  if (event.detail <= 1) firstPressWasOnControl = isOnControl
  const isSecondPress = event.detail > 1 && (firstPressWasOnControl || isOnControl)
  isStrayPress = isSecondPress || isOverHeldControl(event)
  if (isStrayPress) swallow(event)
}

function onClick(event: MouseEvent): void {
  const isFromKeyboard = event.detail === 0
  if (isFromKeyboard) return
  if (isStrayPress) return swallow(event)
  // The clicked control may stay where it is and now act on the next item, as Accept does.
  const control = controlOf(event)
  if (control) holdBack(control)
}

function onKeyDown(event: KeyboardEvent): void {
  if (!event.repeat || !(event.target instanceof HTMLElement)) return
  const { target, key } = event
  if (target.isContentEditable || target.matches('textarea, [data-repeats]')) return
  if (key === 'Enter' || (key === ' ' && target.matches('button'))) swallow(event)
}

/** Disables a control for `holdMs`, or until the pointer moves away. */
function holdBack(control: Element): void {
  release()
  seen = control
  hold = { control, ...pointer, timer: window.setTimeout(release, holdMs) }
  control.toggleAttribute('data-held', true)
  control.setAttribute('aria-disabled', 'true')
}

function release(): void {
  clearTimeout(hold?.timer)
  hold?.control.removeAttribute('data-held')
  hold?.control.removeAttribute('aria-disabled')
  hold = undefined
}

/** A held control lets the pointer through, and what lies under it must not get the click instead. */
function isOverHeldControl({ clientX: x, clientY: y, target }: MouseEvent): boolean {
  if (!hold || !(target instanceof Node) || !target.contains(hold.control)) return false
  const { left, right, top, bottom } = hold.control.getBoundingClientRect()
  return x >= left && x <= right && y >= top && y <= bottom
}

function controlOf({ target }: Event): Element | undefined {
  return (target instanceof Element && target.closest(controls)) || undefined
}

function swallow(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}
