/**
 * A copy of a JSON value that is to stay in memory. The original's lists have room to spare, and a
 * string that was cut from a long text keeps all of that text alive.
 */
export function compacted<Value extends object>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}
