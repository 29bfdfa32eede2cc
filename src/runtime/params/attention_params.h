#pragma once

#include "runtime/params/fields.h"
#include "runtime/shape.h"

namespace forge::rt {

// Attention(query, key, value, terms...) is softmax(scale * query * key') * value, on batches of
// matrices that broadcast. Each term changes the scores, or after the softmax the weights.
struct AttentionParams {
  static constexpr int kOperands = 3;
  static constexpr int kMaxTerms = 4;

  struct Term {
    FORGE_MEMBER_ENUM(Kind,
                      add,         // of floats
                      multiply,    // of floats
                      keep_where,  // of bools: any other score becomes `fill`
                      fill_where,  // of bools
                      fill_nans    // of a float that is not read: each NaN becomes `fill`
    )

    Kind kind;
    float fill;
    FORGE_FIELDS(kind, fill)
  };

  // The Transpose that would make each operand [batch..., tokens, features].
  int32_t orders[kOperands][kMaxRank];
  // The Transpose that the result goes through, which leaves the features last.
  int32_t output_order[kMaxRank];
  float scale;
  int32_t terms_before_softmax;
  Term terms[kMaxTerms];
  // For GroupedAttention: so many adjacent heads share each head of the keys and the values. The
  // heads are the last axis of the batch.
  int32_t group_size;
  FORGE_FIELDS(orders, output_order, scale, terms_before_softmax, terms, group_size)
};

}  // namespace forge::rt
