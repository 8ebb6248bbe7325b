// SPDX-License-Identifier: GPL-2.0-only
function checksum(rounds) {
	let sum = 1;

	for (let i = 0; i < rounds; i++)
		sum = (Math.imul(sum, 12345) + i) | 0;
	return sum;
}

for (const end = Date.now() + 4000; Date.now() < end;)
	checksum(100000);
