#include "xml/xpath.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>

#include <deque>

namespace gridgate::xml {
namespace {

constexpr unsigned long kMostSteps = 5'000'000;

const xmlChar* asXml(const std::string& text) {
    return reinterpret_cast<const xmlChar*>(text.c_str());
}

void sayNothing(void* /*context*/, const char* /*format*/, ...) {}

}  // namespace

// Each node points to its Position.
struct XPath::Tree {
    struct Position {
        const Position* parent;
        size_t index;
    };

    std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document{xmlNewDoc(nullptr), xmlFreeDoc};
    std::unique_ptr<xmlXPathContext, void (*)(xmlXPathContext*)> context{xmlXPathNewContext(document.get()),
                                                                         xmlXPathFreeContext};
    std::deque<Position> positions;

    xmlNode* copy(const Element& element, Position* position) {
        xmlNode* node = xmlNewDocNode(document.get(), nullptr, asXml(element.name), nullptr);
        node->_private = position;
        if (!element.uri.empty()) xmlSetNs(node, xmlNewNs(node, asXml(element.uri), nullptr));
        for (size_t i = 0; i < element.attributes.size(); ++i) {
            const Attribute& each = element.attributes[i];
            xmlNs* space = each.uri.empty() ? nullptr : xmlNewNs(node, asXml(each.uri), asXml(fmt::format("a{}", i)));
            xmlNewNsProp(node, space, asXml(each.name), asXml(each.value))->_private =
                &positions.emplace_back(Position{position, i});
        }
        if (element.children.empty() && !element.text.empty()) xmlAddChild(node, xmlNewText(asXml(element.text)));
        for (size_t i = 0; i < element.children.size(); ++i)
            xmlAddChild(node, copy(element.children[i], &positions.emplace_back(Position{position, i})));
        return node;
    }

    static Place placeOf(const xmlNode* node) {
        if (node->type == XML_TEXT_NODE) node = node->parent;
        Place place;
        if (node->type != XML_ELEMENT_NODE && node->type != XML_ATTRIBUTE_NODE) return place;
        for (const auto* at = static_cast<const Position*>(node->_private); at != nullptr; at = at->parent)
            place.children.insert(place.children.begin(), at->index);
        if (node->type == XML_ATTRIBUTE_NODE) {
            place.attribute = place.children.back();
            place.children.pop_back();
        }
        return place;
    }
};

std::string& Place::textIn(Element& root) const {
    Element* element = &root;
    for (const size_t index : children) element = &element->children[index];
    return attribute ? element->attributes[*attribute].value : element->text;
}

XPath::XPath(const Element& root) {
    [[maybe_unused]] static const bool started = (xmlInitParser(), true);
    xmlSetGenericErrorFunc(nullptr, sayNothing);
    tree_ = std::make_unique<Tree>();
    xmlDocSetRootElement(tree_->document.get(), tree_->copy(root, nullptr));
    tree_->context->opLimit = kMostSteps;
}

XPath::~XPath() = default;

std::optional<std::vector<Place>> XPath::select(const std::string& expression, const Prefixes& prefixes) {
    xmlXPathContext* context = tree_->context.get();
    xmlXPathRegisteredNsCleanup(context);
    for (const auto& [prefix, uri] : prefixes) xmlXPathRegisterNs(context, asXml(prefix), asXml(uri));
    context->node = reinterpret_cast<xmlNode*>(tree_->document.get());
    const std::unique_ptr<xmlXPathObject, void (*)(xmlXPathObject*)> found(xmlXPathEval(asXml(expression), context),
                                                                           xmlXPathFreeObject);
    if (!found || found->type != XPATH_NODESET) return std::nullopt;
    std::vector<Place> places(xmlXPathNodeSetGetLength(found->nodesetval));
    for (size_t i = 0; i < places.size(); ++i) places[i] = Tree::placeOf(found->nodesetval->nodeTab[i]);
    return places;
}

}  // namespace gridgate::xml
