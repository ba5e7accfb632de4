/* The least that a program with nodeboot's libraries can take: loading them, and one request. */

#include <curl/curl.h>

int main(int argc, char **argv) {
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, argv[argc - 1]);
    return (int)curl_easy_perform(request);
}
