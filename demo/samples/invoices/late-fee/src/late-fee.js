/** One per cent for each month that has begun, in cents. */
export function lateFee(cents, daysLate) {
	const months = Math.ceil(daysLate / 30);
	return Math.round((cents * months) / 100);
}
