/* The signatures here were made by botocore, for invented credentials. */

#include "nodeboot/base/encoding.h"
#include "nodeboot/cloud/sigv4.h"
#include "support.h"

#define NOW_USEC (1704164645 * USEC_PER_SEC)

static const AwsCredentials credentials = {"AKIDEXAMPLE", "fake/secret+key/for+tests",
                                           "fake/security+token=="};

static const char *token_url(const AwsCredentials *signer) {
    const char *token =
        text_after(sigv4_eks_token(arena, signer, "us-west-2", "sts.us-west-2.amazonaws.com",
                                   "my-cluster", NOW_USEC),
                   "k8s-aws-v1.");
    Bytes url;
    assert_true(token && text_made_of(token, TEXT_ALNUM "-_"));
    assert_true(base64_decode(
        arena, bytes_of(text_replace(arena, text_replace(arena, token, "-", "+"), "_", "/")),
        &url));
    return url.data;
}

TEST(the_token_is_a_presigned_request) {
    assert_contains(
        token_url(&credentials),
        "&X-Amz-Signature=15275cb28f62aac631b518b65dbc21f074ad8e8a25cee4a2489a4ed3bc259de9");
    assert_contains(
        token_url(&(AwsCredentials){credentials.key_id, credentials.secret}),
        "&X-Amz-Signature=98b284c51c00e7a941be89915840bbe5dcf76e9e4257f46a1acb0b49e0e4f5e8");
}

TEST(api_calls_are_signed_in_a_header) {
    static const struct {
        AwsRequest request;
        const char *signature;
    } rows[] = {
        {{"ec2", "us-west-2", "POST", "ec2.us-west-2.amazonaws.com", "/",
          "application/x-www-form-urlencoded; charset=utf-8",
          "Action=DescribeInstances&Version=2016-11-15&InstanceId.1=i-1234567890abcdef0"},
         "Signature=01291b4f391abd99d529031bd9d637c92e704ec6ace892633a11015e6a55c487"},
        {{"eks", "us-west-2", "GET", "eks.us-west-2.amazonaws.com", "/clusters/my-cluster"},
         "Signature=86cd3f6b357a49cf903db8c177d4d8dc700c526c8e67e5aead825f2c74701a5d"},
    };
    ARRAY_EACH (row, rows) {
        Strings headers = sigv4_headers(arena, &credentials, &row->request, NOW_USEC);
        assert_contains(headers.items[headers.count - 1], row->signature);
    }
}

RUN_TESTS(CASE(the_token_is_a_presigned_request), CASE(api_calls_are_signed_in_a_header))
