"""Strings, Unicode and TensorFlow Text's tokenizers."""

import base64
import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np

from . import sweep, tf
from .operands import Operand, floats, given, ints, sentences, word, words

COUNT = 10_000
plain, accented, tokens = sentences(512), sentences(512, accented=True), words(COUNT)
SPLITS = given(np.arange(0, COUNT + 1, 20), "int64")


def printed(numbers: Operand) -> Operand:
    return Operand("string", numbers.shape, lambda _: numbers.values(0).astype("S"), numbers.dtype)


for numbers in (
    floats(COUNT),
    ints(COUNT, high=10**9, dtype="int64"),
    floats(COUNT, dtype="float64"),
):
    sweep("AsString", numbers)
    sweep("StringToNumber", printed(numbers), numbers.dtype)
sweep("AsString", floats(COUNT), precision=3, scientific=True)
sweep("StringFormat", [ints(1000)], summarize=-1)
sweep("EncodeBase64", plain)
encoded = Operand(
    "string", (512,), lambda rng: list(map(base64.urlsafe_b64encode, plain.make(rng)))
)
sweep("DecodeBase64", encoded)

sweep("StringLower StringUpper StringStrip", plain)
sweep("StringLength", tokens)
sweep("StringLower StringUpper", accented, "utf-8")
sweep("StringLength", accented, "UTF8_CHAR")
sweep("Substr", tokens, 1, 3)
sweep("Substr", accented, 50, 80, "UTF8_CHAR")
sweep("StringJoin", [tokens, tokens], " ")
sweep("ReduceJoin", words(512, 20), 1, separator=" ")
sweep("UnsortedSegmentJoin", tokens, ints(COUNT, high=512), 512, " ")
sweep("StringSplit StringSplitV2", plain, " ")
sweep("StringSplitV2", plain, "")
sweep("StringSplitV2", plain, "st")
sweep("StringNGrams", tokens, SPLITS, " ", [1, 2], "", "", 0, False)

sweep("StaticRegexFullMatch RegexFullMatch", tokens, "Wo[a-z]*[a-e]")
sweep("StaticRegexFullMatch", plain, ".*(abc|Worst[a-c]+j).*")
sweep(
    "StaticRegexReplace RegexReplace", plain, r"""[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']""", ""
)
sweep("StaticRegexReplace", plain, "<br />", " ")
sweep("StaticRegexReplace", plain, r"\s+", " ")
sweep("StaticRegexReplace", accented, r"\p{Cc}|\p{Cf}", " ")
sweep("StaticRegexReplace", plain, r"(\w+)j ", r"\1 ")

sweep("StringToHashBucket StringToHashBucketFast", tokens, 1000)
sweep("StringToHashBucketStrong", tokens, 1000, [1, 2])
sweep("Fingerprint", plain, "farmhash64")
sweep("Fingerprint", floats(256, 1024), "farmhash64")

sweep("UnicodeDecode UnicodeDecodeWithOffsets", accented, "UTF-8")
sweep("UnicodeEncode", ints(COUNT, low=32, high=1000), SPLITS, "UTF-8")
sweep("UnicodeScript", ints(COUNT, low=32, high=20_000))
sweep("UnicodeTranscode", accented, "UTF-8", "UTF-16-BE")


def text_library(name: str) -> Any:
    sys.path.append(str(Path(__file__).resolve().parents[2]))
    return importlib.import_module("tests.text_ops").library(name)


def case_fold(_: object, strings: Any) -> Any:
    return text_library("normalize_ops").case_fold_utf8(strings)


def normalize(_: object, strings: Any, form: str) -> Any:
    return text_library("normalize_ops").normalize_utf8(strings, form)


def regex_split(_: object, strings: Any, delimiter: str, kept: str) -> Any:
    return text_library("regex_split_ops").regex_split_with_offsets(strings, delimiter, kept)


def wordpiece(_: object, strings: Any) -> Any:
    pieces = [b"[UNK]", *map(word, range(5000)), *(b"##%c" % letter for letter in b"abcdefghij")]
    ids = tf.range(len(pieces), dtype=tf.int64)
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(pieces, ids), -1)
    tokenize = text_library("wordpiece_tokenizer").wordpiece_tokenize_with_offsets
    return tokenize(strings, table.resource_handle, "##", 100, True, "[UNK]")


sweep("CaseFoldUTF8", accented, build=case_fold)
for form in "NFD", "NFKC":
    sweep("NormalizeUTF8", accented, form, build=normalize)
sweep("RegexSplitWithOffsets", accented, r"(\s+|\pP)", r"(\pP)", build=regex_split)
sweep("WordpieceTokenizeWithOffsets", tokens, build=wordpiece)
