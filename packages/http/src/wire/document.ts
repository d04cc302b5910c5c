import { derived, inputSideOf } from "@firebreak/core/internal"
import { SchemaAST } from "effect"
import { formOf } from "./forms.js"
import { snakeCase } from "./names.js"

/** The wire shape of a schema in core's terms, for the OpenAPI document. It describes, and is never used to decode. */
export const documented: (ast: SchemaAST.AST) => SchemaAST.AST = derived((ast: SchemaAST.AST) => {
  const form = formOf(ast)
  if (form !== undefined) return documented(form.shape.ast)
  switch (ast._tag) {
    case "Transformation":
      return documented(inputSideOf(ast))
    case "Refinement":
      return new SchemaAST.Refinement(documented(ast.from), ast.filter, ast.annotations)
    case "Union":
      return SchemaAST.Union.make(ast.types.map(documented), ast.annotations)
    case "TupleType":
      return new SchemaAST.TupleType(
        [],
        ast.rest.map(({ type }) => new SchemaAST.Type(documented(type))),
        true,
        ast.annotations
      )
    case "TypeLiteral":
      return new SchemaAST.TypeLiteral(
        ast.propertySignatures.map(
          ({ name, type, isOptional, annotations }) =>
            new SchemaAST.PropertySignature(snakeCase(String(name)), documented(type), isOptional, true, annotations)
        ),
        ast.indexSignatures.map(
          ({ parameter, type }) => new SchemaAST.IndexSignature(parameter, documented(type), true)
        ),
        ast.annotations
      )
    default:
      return ast
  }
})
