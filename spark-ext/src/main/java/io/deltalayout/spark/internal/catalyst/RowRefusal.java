package io.deltalayout.spark.internal.catalyst;

import io.deltalayout.LayoutException;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.expressions.codegen.TrueLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Fails the job at the first row that evaluates it, with a {@link LayoutException}. The error of
 * {@code raise_error} could be told from a user's own only by its text.
 */
public final class RowRefusal extends Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expression message;

  public RowRefusal(Expression message) {
    this.message = message;
  }

  @Override
  public Object eval(InternalRow row) {
    throw new LayoutException(String.valueOf(message.eval(row)));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode unused) {
    ExprCode text = message.genCode(context);
    String code =
        "%s\nif (true) throw new %s(String.valueOf(%s));"
            .formatted(text.code(), LayoutException.class.getName(), text.value());
    return new ExprCode(
        new CodeBlock(Scala.seqOf(code), Scala.emptySeq()),
        TrueLiteral$.MODULE$,
        JavaCode.defaultLiteral(dataType()));
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public DataType dataType() {
    return DataTypes.NullType;
  }

  @Override
  public Seq<Expression> children() {
    return Scala.seqOf(message);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new RowRefusal(children.head());
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return message;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof RowRefusal;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RowRefusal refusal && message.equals(refusal.message);
  }

  @Override
  public int hashCode() {
    return message.hashCode();
  }
}
