import { cartTotal, lineTotal } from './cart.js';
import { formatCents } from './money.js';

const row = (label, cents) => label.padEnd(28) + formatCents(cents).padStart(10);

export function receipt(lines) {
  const { shipping, total } = cartTotal(lines);
  const items = lines.map((line) => row(`${line.quantity} x ${line.name}`, lineTotal(line)));
  return [...items, row('Shipping', shipping), row('Total', total)].join('\n');
}
