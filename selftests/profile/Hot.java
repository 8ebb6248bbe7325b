// SPDX-License-Identifier: GPL-2.0-only
class Hot {
	static int checksum(int rounds) {
		int sum = 1;

		for (int i = 0; i < rounds; i++)
			sum = sum * 12345 + i;
		return sum;
	}

	public static void main(String[] arguments) {
		int all = 0;

		for (long end = System.nanoTime() + 8_000_000_000L; System.nanoTime() < end;)
			all ^= checksum(100_000);
		System.out.println(all);
	}
}
