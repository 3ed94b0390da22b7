import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cartTotal, lineTotal } from '../src/cart.js';

test('nine tins cost the full price', () => {
  assert.equal(lineTotal({ price: 800, quantity: 9 }), 7200);
});

test('ten tins get the bulk discount', () => {
  assert.equal(lineTotal({ price: 800, quantity: 10 }), 6800);
});

test('a small order pays for shipping', () => {
  assert.equal(cartTotal([{ price: 800, quantity: 2 }]).total, 2090);
});
