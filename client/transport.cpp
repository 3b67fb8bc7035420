#include "client/transport.h"

#include <stdsoap2.h>

#include <csignal>

#include "client/tls.h"
#include "model/error.h"

namespace gridgate::client {
namespace {

void release(soap* context) {
    soap_destroy(context);
    soap_end(context);
    soap_free(context);
}

}  // namespace

Transport::Transport(std::string url, Credentials credentials)
    : url_(std::move(url)),
      credentials_(std::move(credentials)),
      soap_(soap_new2(SOAP_IO_KEEPALIVE, SOAP_IO_KEEPALIVE | SOAP_IO_STORE), release),
      defaultParse_(soap_->fparse) {
    if (url_.starts_with("https://")) {
        std::signal(SIGPIPE, SIG_IGN);  // OpenSSL's writes would raise it
        soap_->ctx = clientTls(url_, credentials_, untrusted_).release();
        soap_->ssl_flags = SOAP_SSL_SKIP_HOST_CHECK;  // OpenSSL has been told the name
    } else if (!url_.starts_with("http://")) {
        fail(ErrorKind::Invalid, "the service's URL is \"{}\"; it must start with http:// or https://", url_);
    }
    soap_->connect_timeout = 10;
    soap_->send_timeout = 60;
    soap_->recv_maxlength = 0;
    soap_->socket_flags = MSG_NOSIGNAL;
    soap_->user = this;
    // The engine would take an error's body for itself, and the body is what says why.
    soap_->fparse = [](soap* context) {
        Transport& self = *static_cast<Transport*>(context->user);
        const int code = self.defaultParse_(context);
        self.status_ = context->status;
        return code == context->status ? SOAP_OK : code;
    };
}

// The engine forgets the credentials with each reply.
void Transport::prepare(Seconds patience, const std::string& header) {
    const auto given = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    soap_->bearer = given(credentials_.token);
    soap_->userid = given(credentials_.user);
    soap_->passwd = given(credentials_.password);
    soap_->http_extra_header = given(header);
    soap_->recv_timeout = static_cast<int>(patience.count());
}

std::string Transport::urlOf(const std::string& path) const {
    return url_.substr(0, url_.find_last_not_of('/') + 1) + path;
}

int Transport::post(const std::string& body, Seconds patience, const Sink& sink) {
    prepare(patience, "");
    if (soap_POST(soap_.get(), url_.c_str(), "", "text/xml; charset=utf-8") != SOAP_OK) failed();
    return finish(body, sink);
}

int Transport::put(const std::string& path, const std::string& header, std::string_view body, const Sink& sink) {
    prepare(Seconds(300), header);
    if (soap_PUT(soap_.get(), urlOf(path).c_str(), nullptr, "application/octet-stream") != SOAP_OK) failed();
    return finish(body, sink);
}

int Transport::get(const std::string& path, const std::string& header, const Sink& sink) {
    prepare(Seconds(60), header);
    if (soap_GET(soap_.get(), urlOf(path).c_str(), nullptr) != SOAP_OK) failed();
    return receive(sink);
}

int Transport::finish(std::string_view body, const Sink& sink) {
    hasConnected_ = true;
    if (soap_send_raw(soap_.get(), body.data(), body.size()) != SOAP_OK || soap_end_send(soap_.get()) != SOAP_OK)
        failed();
    return receive(sink);
}

int Transport::receive(const Sink& sink) {
    soap* context = soap_.get();
    status_ = 0;
    const int code = soap_begin_recv(context);
    if (status_ == 0 || (code != SOAP_OK && code != status_)) failed();
    const bool sized = (context->length > 0 || code != SOAP_OK) && (context->mode & SOAP_ENC_ZLIB) == 0;
    uint64_t left = sized ? context->length : std::numeric_limits<uint64_t>::max();
    while (left > 0 && (context->bufidx < context->buflen || soap_recv(context) == SOAP_OK)) {
        const size_t count = std::min<uint64_t>(left, context->buflen - context->bufidx);
        try {
            sink(status_, {context->buf + context->bufidx, count});
        } catch (...) {
            soap_force_closesock(context);  // or the rest would be taken for the next reply
            throw;
        }
        context->bufidx += count;
        left -= count;
    }
    if (sized && left > 0) failed();
    soap_end_recv(context);
    context->error = SOAP_OK;
    soap_closesock(context);
    return status_;
}

void Transport::failed() const {
    const int cause = soap_->errnum;
    const bool connected = soap_->error != SOAP_TCP_ERROR;
    const bool duringTls = soap_->error == SOAP_SSL_ERROR;
    soap_force_closesock(soap_.get());
    if (!untrusted_.empty()) {
        fail(ErrorKind::Invalid, "the certificate of {} is refused: {}; check the URL's host name, and X509_CERT_DIR",
             url_, untrusted_);
    }
    if (duringTls) fail(ErrorKind::Unavailable, "cannot speak TLS with {}; is it an https service?", url_);
    const std::string why = cause != 0  ? std::generic_category().message(cause)
                            : connected ? "no answer"
                                        : "no such host";
    fail(ErrorKind::Unavailable, "cannot reach the service at {}: {}; is gridgated running?", url_, why);
}

}  // namespace gridgate::client
