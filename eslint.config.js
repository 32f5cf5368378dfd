import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      // tsc checks the viewer's names, and the tests fail on one that is missing.
      'no-undef': 'off',
    },
  },
  {
    files: ['viewer/*.js'],
    rules: {
      // Names from the input must stay text.
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'].map((property) => ({
          property,
          message: 'Build elements with dom.js.',
        })),
      ],
      // cmake/EmbedViewer.cmake joins the modules, and can drop only plain imports and exports.
      'no-restricted-syntax': [
        'error',
        'ExportDefaultDeclaration',
        'ExportSpecifier',
        'ImportDefaultSpecifier',
        'ImportNamespaceSpecifier',
        'ImportExpression',
      ],
    },
  },
];
