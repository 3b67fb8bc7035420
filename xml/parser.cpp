#include "xml/parser.h"

#include <xercesc/sax/Locator.hpp>
#include <xercesc/sax2/Attributes.hpp>
#include <xercesc/sax2/DefaultHandler.hpp>

#include "xml/xerces.h"

namespace gridgate::xml {
namespace {

class TreeBuilder : public xercesc::DefaultHandler {
public:
    explicit TreeBuilder(const ParseLimits& limits) : limits_(limits), open_(1) {}

    Element takeRoot() { return std::move(open_.front().children.at(0)); }

    void setDocumentLocator(const xercesc::Locator* locator) override { locator_ = locator; }

    void startPrefixMapping(const XMLCh* prefix, const XMLCh* uri) override {
        declared_.emplace_back(toUtf8(prefix), toUtf8(uri));
    }

    void startElement(const XMLCh* uri, const XMLCh* name, const XMLCh* qualifiedName,
                      const xercesc::Attributes& attributes) override {
        Element element;
        element.uri = toUtf8(uri);
        element.name = toUtf8(name);
        element.qualifiedName = toUtf8(qualifiedName);
        element.line = static_cast<int>(locator_->getLineNumber());
        checkLimits(element, attributes.getLength());
        for (size_t i = 0; i < attributes.getLength(); ++i) {
            element.attributes.push_back({toUtf8(attributes.getURI(i)), toUtf8(attributes.getLocalName(i)),
                                          toUtf8(attributes.getQName(i)), toUtf8(attributes.getValue(i))});
            checkNamespace(element, element.attributes.back().uri);
        }
        element.scope = open_.back().scope;
        if (!declared_.empty()) element.scope = std::make_shared<Scope>(Scope{std::move(declared_), element.scope});
        declared_.clear();
        open_.push_back(std::move(element));
    }

    void endElement(const XMLCh*, const XMLCh*, const XMLCh*) override {
        Element element = std::move(open_.back());
        open_.pop_back();
        open_.back().children.push_back(std::move(element));
    }

    void characters(const XMLCh* text, XMLSize_t length) override {
        Element& parent = open_.back();
        (parent.children.empty() ? parent.text : parent.children.back().tail) += toUtf8(text, length);
    }

    void error(const xercesc::SAXParseException& exception) override { fatalError(exception); }

private:
    void checkLimits(const Element& element, size_t attributes) {
        if (std::ssize(open_) > limits_.nesting) {
            element.fail(ErrorKind::TooLarge, "is nested more than {} deep (limits.nesting)", limits_.nesting);
        }
        nodes_ += static_cast<int64_t>(1 + attributes);
        if (nodes_ > limits_.nodes) {
            fail(ErrorKind::TooLarge, "the document has more than {} elements and attributes", limits_.nodes);
        }
        checkNamespace(element, element.uri);
    }

    // Every node holds a copy of its namespace, so a long one would multiply a request's size.
    static void checkNamespace(const Element& element, const std::string& uri) {
        constexpr size_t kLongest = 256;
        if (uri.size() > kLongest) element.fail(ErrorKind::TooLarge, "uses a namespace of over {} bytes", kLongest);
    }

    ParseLimits limits_;
    const xercesc::Locator* locator_ = nullptr;
    std::vector<Element> open_;  // a holder for the root, then the elements that have not ended
    std::vector<std::pair<std::string, std::string>> declared_;
    int64_t nodes_ = 0;
};

}  // namespace

Element parse(std::string_view bytes, const ParseLimits& limits, const std::string& encoding) {
    startXerces();
    TreeBuilder builder(limits);
    ClosedParser parser;  // never reused: Xerces carries state, such as the XML version, into the next document
    parser.setContentHandler(&builder);
    parser.setErrorHandler(&builder);
    parser.parseBytes(bytes, encoding);
    return builder.takeRoot();
}

}  // namespace gridgate::xml
