// SPDX-License-Identifier: GPL-2.0-only
function checksum(rounds) {
	let sum = 1;

	for (let i = 0; i < rounds; i++)
		sum = (Math.imul(sum, 12345) + i) | 0;
	return sum;
}

// V8 would inline it at some moment. A fixed amount of work keeps its share on a busy machine too.
require('v8').setFlagsFromString('--no-turbo-inlining');
for (let call = 0; call < 8000; call++)
	checksum(100000);
