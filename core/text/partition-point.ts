/** A binary search: the first position below `length` that does not come before what is wanted, else `length`. */
export function partitionPoint(length: number, comesBefore: (at: number) => boolean): number {
  let [low, high] = [0, length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (comesBefore(middle)) low = middle + 1
    else high = middle
  }
  return low
}
