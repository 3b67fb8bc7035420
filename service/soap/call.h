// One SOAP request, as an operation sees it, and the operations. Each writes the content of its response element,
// or throws Error. Private to this folder.
#pragma once

#include "protocol/namespaces.h"
#include "service/auth/audit.h"
#include "service/core/core.h"
#include "service/http/message.h"
#include "service/web/info_renderer.h"
#include "xml/reader.h"
#include "xml/writer.h"

namespace gridgate::soap {

struct Call {
    const http::Request& request;
    const xml::Element& body;
    const Caller& caller;
    const protocol::Dialect& dialect;
    const std::string& url;  // of the route that was called
    Core& core;
    InfoRenderer& info;
    AuditEntry& audit;
    xml::Writer& out;
    http::Body& written;  // what comes before that which `out` holds

    // Adds XML to the reply without copying it.
    void insert(const http::SharedPiece& piece) const { written.add(out.takeSoFar()).add(piece); }

    // Reads the children of the body, or of an element in it, and refuses any that no rule takes.
    void read(const xml::Element& parent, const std::vector<xml::Vocabulary>& vocabularies) const;

    // From the Idempotency-Key header or an IdempotentActivityID element; empty if there is neither.
    std::string idempotencyKey(const std::string& fromElement) const;
};

// A rule that keeps a pointer to the element, whatever it holds.
xml::Rule embedded(std::string_view name, const xml::Element*& element);

void createActivity(const Call& call);
void getActivityStatuses(const Call& call);
void terminateActivities(const Call& call);
void getActivityDocuments(const Call& call);
void getFactoryAttributesDocument(const Call& call);
void stopAcceptingNewActivities(const Call& call);
void startAcceptingNewActivities(const Call& call);

void moveActivities(const Call& call, JobAction action);
void yieldActivities(const Call& call);
void waitForActivities(const Call& call);
void explainActivity(const Call& call);
void getActivityEvents(const Call& call);
void getHealth(const Call& call);
void translate(const Call& call);

void createReservation(const Call& call);
void cancelReservation(const Call& call);

void getInfo(const Call& call, InfoKind kind);
void getUsage(const Call& call);

}  // namespace gridgate::soap
