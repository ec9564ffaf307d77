const TO_KILOWATT_HOURS = new Map([
  ['wh', (value) => value / 1000],
  ['kwh', (value) => value],
  ['mwh', (value) => value * 1000],
]);

export function toKilowattHours(value, unit) {
  return TO_KILOWATT_HOURS.get(unit.toLowerCase())(value);
}
