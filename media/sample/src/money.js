export const percentOf = (cents, percent) => Math.round((cents * percent) / 100);

export const formatCents = (cents) => `$${(cents / 100).toFixed(2)}`;
