/** Sets a key as the newest, and drops the oldest once there are more than `most`. */
export function keepLatest<Value>(all: Map<string, Value>, key: string, value: Value, most: number): Value {
  all.delete(key)
  all.set(key, value)
  if (all.size > most) all.delete(all.keys().next().value!)
  return value
}
