/* An fm_cpu_key_loops. The including file defines Key, and OF_KEY(name) as its form of a name. */

static void OF_KEY(to_keys)(void *elements, int64_t count, fm_dtype dtype)
{
    Key *keys = elements;
    if (sizeof(Key) >= sizeof(float) && fm_kind_of(dtype) == FM_KIND_REAL) {
        for (int64_t i = 0; i < count; i++)
            keys[i] = (Key)FM_KEY_OF_REAL(Key, keys[i]);
    } else if (fm_dtypes[dtype].is_signed) {
        for (int64_t i = 0; i < count; i++)
            keys[i] ^= FM_SIGN_BIT(Key);
    }
}

static void OF_KEY(from_keys)(void *elements, int64_t count, fm_dtype dtype)
{
    Key *keys = elements;
    if (sizeof(Key) >= sizeof(float) && fm_kind_of(dtype) == FM_KIND_REAL) {
        for (int64_t i = 0; i < count; i++)
            keys[i] = (Key)FM_REAL_OF_KEY(Key, keys[i]);
    } else {
        OF_KEY(to_keys)(elements, count, dtype);
    }
}

INLINE void OF_KEY(compare_blocks)(Key *restrict lesser, Key *restrict greater,
                                   const Key *restrict a, const Key *restrict b, bool wants_lesser,
                                   bool wants_greater)
{
    for (size_t i = 0; i < FM_CPU_KEY_BLOCK / sizeof(Key); i++) {
        if (wants_lesser)
            lesser[i] = a[i] < b[i] ? a[i] : b[i];
        if (wants_greater)
            greater[i] = a[i] < b[i] ? b[i] : a[i];
    }
}

static void OF_KEY(compare)(char *blocks, const fm_cpu_comparator *comparators, int count)
{
    for (int i = 0; i < count; i++) {
        const fm_cpu_comparator c = comparators[i];
        const Key *a = (const Key *)(blocks + c.operands[0]);
        const Key *b = (const Key *)(blocks + c.operands[1]);
        if (c.greater < 0)
            OF_KEY(compare_blocks)((Key *)(blocks + c.lesser), NULL, a, b, true, false);
        else if (c.lesser < 0)
            OF_KEY(compare_blocks)(NULL, (Key *)(blocks + c.greater), a, b, false, true);
        else
            OF_KEY(compare_blocks)((Key *)(blocks + c.lesser), (Key *)(blocks + c.greater), a, b,
                                   true, true);
    }
}

static const fm_cpu_key_loops OF_KEY(loops) = {OF_KEY(to_keys), OF_KEY(from_keys), OF_KEY(compare)};

#undef OF_KEY
#undef Key
