// SPDX-License-Identifier: GPL-2.0-only
/* An area against three plain copies of its bytes. */
#include "ktap.h"
#include "replay/object.h"

#define START 0x1000000
/* Large enough to be sifted, and with a short last page. */
#define SIZE ((1 << 20) + 1234)

static u8 disk[SIZE], linked[SIZE], expected[SIZE], live[SIZE];
static u64 seed = 27;

static bool read_live(struct live *source, u64 address, void *buffer,
		      size_t size)
{
	(void)source;
	memcpy(buffer, live + (address - START), size);
	return true;
}

static struct object *new_object(bool code)
{
	struct live source = { .ops = &(struct live_ops){ .read = read_live } };
	struct object *object = object_new(NULL);
	u8 *bytes = object_add_span(object, START, blob_copy(disk, SIZE));

	vec_push(&object->areas,
		 (struct area){ START, SIZE, code, .expected = bytes });
	EXPECT(area_read(object->areas.items, &source));
	return object;
}

static void patch(struct object *object, u64 at, const u8 *bytes, u32 size)
{
	object_patch(object, START + at, bytes, size, (struct cause){});
	memcpy(expected + at, bytes, size);
}

/* They crowd at the area's end, so that many overlap. */
static void patch_at_random(struct object *object)
{
	u8 bytes[40];

	for (int i = 0; i < 500; i++) {
		u32 size = 1 + random_below(&seed, sizeof(bytes));

		for (u32 at = 0; at < size; at++)
			bytes[at] = random_below(&seed, 3);
		patch(object, SIZE - size - random_below(&seed, 9000), bytes,
		      size);
	}
}

static void expect_changes(struct area *area, u64 offset)
{
	struct blob bits = area_changes(area);

	for (u64 at = 0; at < area->size; at++)
		EXPECT_EQ(disk[offset + at] != live[offset + at],
			  bits.bytes[at / 8] >> at % 8 & 1);
	blob_free(&bits);
}

static void the_log_gives_back_each_earlier_form(void)
{
	struct object *object = new_object(true);
	struct area *area = object->areas.items, part;

	patch_at_random(object);
	object_is_linked(object);
	memcpy(linked, expected, SIZE);
	patch_at_random(object);
	memcpy(live, expected, SIZE);
	EXPECT(!area_settle(area));
	memcpy(area_live_at(area, 0, SIZE), live, SIZE);
	part = area_part(area, SIZE - 5001, 3000);
	EXPECT(!memcmp(area_disk(&part), disk + SIZE - 5001, 3000));
	EXPECT(!memcmp(area_linked(&part), linked + SIZE - 5001, 3000));
	expect_changes(&part, SIZE - 5001);
	EXPECT(area_settle(area));
	EXPECT(!memcmp(area_disk(area), disk, SIZE));
	EXPECT(!memcmp(area_linked(area), linked, SIZE));
	expect_changes(area, 0);
	area_free(&part);
	object_free(object);
}

static void a_constant_that_differs_is_kept(void)
{
	static const u64 places[] = { 0, 4095, 131072, SIZE - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct object *object;

		live[places[i]] = 1;
		object = new_object(false);
		EXPECT(!area_settle(object->areas.items));
		patch(object, places[i], &live[places[i]], 1);
		EXPECT(area_settle(object->areas.items));
		live[places[i]] = 0;
		object_free(object);
	}
}

/* Such a page was not kept, as it is as on disk. */
static void a_constant_that_should_have_changed_is_wrong(void)
{
	static const s64 places[] = { 4094, -2, SIZE - 2 };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct object *object = object_new(NULL);
		struct live source = { .ops = &(struct live_ops){
					       .read = read_live } };
		u8 *bytes = object_add_zeros(object, START - 8, SIZE + 16);

		vec_push(&object->areas,
			 (struct area){ START, SIZE, .expected = bytes + 8 });
		EXPECT(area_read(object->areas.items, &source));
		object_patch_number(object, START + places[i], -1, 4,
				    (struct cause){});
		EXPECT(!area_settle(object->areas.items));
		EXPECT(!memcmp(area_live(object->areas.items), live, SIZE));
		object_free(object);
	}
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(the_log_gives_back_each_earlier_form),
		TEST_CASE(a_constant_that_differs_is_kept),
		TEST_CASE(a_constant_that_should_have_changed_is_wrong),
	};

	return RUN_CASES(cases);
}
