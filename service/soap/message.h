// One SOAP request as the code of an operation sees it, and the list of that code. Private to this folder.
//
// Each function reads its arguments from the body, calls the API, and writes the content of the response element. If it
// throws an Error, the caller gets a fault instead.
#pragma once

#include "protocol/namespaces.h"
#include "service/api/api.h"
#include "service/http/exchange.h"
#include "xml/reader.h"
#include "xml/writer.h"

namespace gridgate::soap {

// Set by an operation that cannot answer yet.
struct Pause {
    Seconds longest;
    std::function<bool()> isOver;
    std::function<void()> finish;  // writes the response element's content
    bool isListening = false;      // see http::Suspend
};

struct Message {
    const Settings& settings;
    const api::Api& api;
    api::Call& call;
    const http::Request& request;
    const xml::Element& body;
    const protocol::Dialect& dialect;
    const std::string& url;  // of the route that was called
    xml::Writer out;
    http::Body written{};  // the part of the reply that comes before what `out` holds
    std::optional<Pause> pause{};
    std::function<std::optional<std::string>()>
        streamed{};  // what comes between those two, and is made while it is sent

    // Adds XML to the reply without copying it.
    void insert(const SharedTextPtr& text) { written.add(out.takeSoFar()).add(text); }

    // Reads the children of the body, or of an element in it. Throws an Error that names each child that no rule takes.
    void read(const xml::Element& parent, const std::vector<xml::Vocabulary>& vocabularies) const;

    // From the Idempotency-Key header or an IdempotentActivityID element. Empty if there is neither.
    std::string idempotencyKey(const std::string& fromElement) const;

    // A client sends the action of the WSDL that it was generated from. One that was written by hand may send none, and
    // gets what it always has.
    api::Edition edition() const;
};

// A rule that keeps a pointer to the element, whatever it holds.
xml::Rule embedded(std::string_view name, const xml::Element*& element);

// In activities.cpp.
void createActivity(Message& message);
void getActivityStatuses(Message& message);
void terminateActivities(Message& message);
void getActivityDocuments(Message& message);
void deleteActivities(Message& message);
void moveActivities(Message& message, JobAction action);
void yieldActivities(Message& message);
void rerunActivity(Message& message);
void waitForActivities(Message& message);
void explainActivity(Message& message);
void getActivityEvents(Message& message);
void translate(Message& message);
void estimateStart(Message& message);

// In factory.cpp.
void getFactoryAttributesDocument(Message& message);
void setAccepting(Message& message, bool accepting);

// In reservations.cpp.
void createReservation(Message& message);
void changeReservation(Message& message);
void cancelReservation(Message& message);
void getAvailability(Message& message);

// In info.cpp.
void getInfo(Message& message, api::InfoKind kind);
void getUsage(Message& message);
void getHealth(Message& message);

}  // namespace gridgate::soap
