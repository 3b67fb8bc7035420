// One request through libcurl, with the options that every use of it here needs. It follows no redirect.
#pragma once

#include <curl/curl.h>

#include "model/error.h"
#include "system/openssl.h"

namespace gridgate::transfer {

class CurlRequest {
public:
    // `protocols` are separated by commas. An empty `caDir` stands for the system's CAs.
    CurlRequest(const std::string& url, const std::string& protocols, const std::string& caDir) {
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_PROTOCOLS_STR, protocols.c_str());
        if (!caDir.empty()) set(CURLOPT_CAPATH, caDir.c_str());
        set(CURLOPT_USERAGENT, "gridgate/" GRIDGATE_VERSION);
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_ERRORBUFFER, complaint_);
    }
    CurlRequest(const CurlRequest&) = delete;
    CurlRequest& operator=(const CurlRequest&) = delete;

    void set(CURLoption option, auto value) {
        if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK)
            fail(ErrorKind::Unsupported, "libcurl refuses an option: {}", curl_easy_strerror(code));
    }

    // A request has one list: its headers, or its recipients.
    void addTo(CURLoption list, const Strings& items) {
        for (const std::string& item : items) list_.reset(curl_slist_append(list_.release(), item.c_str()));
        set(list, list_.get());
    }

    CURLcode run() { return curl_easy_perform(handle_.get()); }

    std::string_view complaintOf(CURLcode code) const {
        return complaint_[0] != '\0' ? complaint_ : curl_easy_strerror(code);
    }

    template <class Value>
    Value fact(CURLINFO name) const {
        Value value{};
        curl_easy_getinfo(handle_.get(), name, &value);
        return value;
    }

protected:
    CURL* handle() const { return handle_.get(); }

private:
    char complaint_[CURL_ERROR_SIZE] = "";
    Handle<curl_slist, curl_slist_free_all> list_;
    Handle<CURL, curl_easy_cleanup> handle_{curl_easy_init()};
};

}  // namespace gridgate::transfer
