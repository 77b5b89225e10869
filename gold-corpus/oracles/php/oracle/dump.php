<?php

// Usage: php dump.php AUTOLOADER FILE... Prints each file's syntax tree as a line of JSON.

declare(strict_types=1);

require $argv[1];

$lexer = new PhpParser\Lexer\Emulative(['usedAttributes' => ['startFilePos', 'endFilePos']]);
$parser = (new PhpParser\ParserFactory())->create(PhpParser\ParserFactory::ONLY_PHP7, $lexer);
$resolver = new PhpParser\NodeTraverser();
$resolver->addVisitor(new PhpParser\NodeVisitor\NameResolver());

foreach (array_slice($argv, 2) as $path) {
    try {
        $tree = $resolver->traverse($parser->parse(file_get_contents($path)));
    } catch (PhpParser\Error $error) {
        fwrite(STDERR, "skipped $path: {$error->getRawMessage()}\n");
        $tree = null;
    }
    $flags = JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR;
    echo json_encode($tree, $flags, 4096), "\n";
}
