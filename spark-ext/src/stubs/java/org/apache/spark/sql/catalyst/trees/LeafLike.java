package org.apache.spark.sql.catalyst.trees;

/**
 * Stands in for Spark's trait while compiling, and is never compiled or shipped. javac refuses to
 * subclass any leaf plan, because the trait's final methods erase to signatures that clash.
 */
public interface LeafLike<T extends TreeNode<T>> {}
